import { readFileSync, statSync } from "node:fs";
import { isDeeperThan, tryParseJson } from "../../../fakes/models/traces/values.ts";
import { decodeText, firstDamagedLine } from "../../../fakes/shared/text.ts";
import { UsageError } from "../../scenario/parsing/input.ts";
import type { Notes, Trace } from "../trace.ts";
import { TRACE_FORMATS } from "./formats.ts";
import { unwrapMcp } from "./mcp-requests.ts";

const MAX_MEGABYTES = 200;
const MAX_DEPTH = 500;
const MAX_STEPS = 5000;

function notATrace(file: string, reason: string): UsageError {
  const tried = TRACE_FORMATS.map(({ name }) => name).join(", ");
  return new UsageError(`${file}: cannot read this as a trace: ${reason}.\nFormats tried: ${tried}.`);
}

function readBytes(file: string): Buffer {
  try {
    if (statSync(file).size <= MAX_MEGABYTES * 2 ** 20) return readFileSync(file);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    const known: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "this is a folder" };
    throw new UsageError(`${file}: ${known[code] ?? message}`);
  }
  throw new UsageError(`${file}: this is over the limit of ${MAX_MEGABYTES} MB. Export only the incident.`);
}

/** Reads JSON or JSON Lines. The parser's own message is not shown, because it may quote a credential. */
function readJsonValues(file: string): unknown[] {
  const bytes = readBytes(file);
  const text = decodeText(bytes);
  if (firstDamagedLine(bytes, text)) throw notATrace(file, "it is not UTF-8 text. It may be compressed");
  const whole = tryParseJson(text);
  if (whole !== undefined) return [whole];
  const values: unknown[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    // Files that were joined keep their byte order marks, which `trim` takes off.
    const json = line.trim();
    if (json === "") continue;
    const value = tryParseJson(json);
    if (value !== undefined) values.push(value);
    else if (values.length > 0) throw notATrace(file, `it is not valid JSON at line ${index + 1}`);
    else throw notATrace(file, "it is not valid JSON or JSON Lines (uncompressed, in UTF-8)");
  }
  if (values.length === 0) throw notATrace(file, "it is empty");
  return values;
}

export async function readTrace(file: string, notes: Notes): Promise<Trace & { format: string }> {
  const values = readJsonValues(file);
  if (values.some((value) => isDeeperThan(MAX_DEPTH, value)))
    throw new UsageError(`${file}: its JSON is nested more deeply than the limit of ${MAX_DEPTH} levels`);
  // A file that is one list has a document for each item.
  const documents = values.length === 1 ? values.flat() : values;
  for (const { name, load } of TRACE_FORMATS) {
    const trace = (await load())(documents, notes);
    if (!trace) continue;
    if (trace.steps.length > MAX_STEPS)
      throw new UsageError(
        `${file}: this has more than the limit of ${MAX_STEPS} calls and messages. Export only the incident.`,
      );
    const steps = trace.steps.flatMap((step) => (step.type === "http" ? unwrapMcp(step, notes) : step));
    return { format: name, steps, tools: trace.tools };
  }
  throw notATrace(file, "its JSON has no spans, tool calls or HTTP entries");
}

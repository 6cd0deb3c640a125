// From a file to the JSON values in it.
import { readFileSync, statSync } from "node:fs";
import { UsageError } from "../../scenario/input.ts";
import { isDeeperThan, jsonIn } from "../../../fakes/models/traces/values.ts";

const MAX_MEGABYTES = 200;
const MAX_DEPTH = 500;

/** The file is not a trace. The message says why, and whoever catches it adds the formats that were tried. */
export class Unreadable extends Error {}

function bytesOf(file: string): Buffer {
  try {
    if (statSync(file).size <= MAX_MEGABYTES * 2 ** 20) return readFileSync(file);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    const known: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "this is a folder" };
    throw new UsageError(`${file}: ${known[code] ?? message}`);
  }
  throw new UsageError(`${file}: this is over the limit of ${MAX_MEGABYTES} MB. Export only the incident.`);
}

/** JSON starts with an ASCII character, so its first two bytes give UTF-16 away even with no byte order mark. */
function encodingOf([first, second]: Buffer): string {
  if (first === 0xff || second === 0) return "utf-16le";
  return first === 0xfe || first === 0 ? "utf-16be" : "utf-8";
}

function textOf(bytes: Buffer): string {
  if (/^(1f8b|504b0304)/.test(bytes.toString("hex", 0, 4)))
    throw new Unreadable("it is compressed, so unpack it first");
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw new Unreadable("it is not UTF-8 or UTF-16 text, so save it as UTF-8");
  }
}

/** What pasting, editing and Python's own encoder leave behind. */
const SLIPS: [RegExp, string][] = [
  [/^```/m, "a Markdown code fence"],
  [/^[ \t]*(\/\/|#)/m, "a comment"],
  [/,\s*[}\]]/, "a trailing comma"],
  [/[:,[]\s*(NaN|-?Infinity)\b/, "NaN or Infinity"],
  [/^[}\]]\s*^[{[]/m, "the end of one value, and another follows: put each on one line, as `jq -c` does"],
];

function parserMessage(text: string): string {
  try {
    JSON.parse(text);
    return "";
  } catch (error) {
    return (error as Error).message;
  }
}

/** The parser's own message may quote the file, and with it a credential. */
function syntaxMistake(text: string, firstLine = 1): string {
  const lineAt = (offset: number): number => firstLine + text.slice(0, offset).split("\n").length - 1;
  const outsideStrings = text
    .replace(/\\./g, "__")
    .replace(/"[^"\n]*"/g, (string) => "_".repeat(string.length));
  for (const [pattern, slip] of SLIPS) {
    const offset = outsideStrings.search(pattern);
    if (offset >= 0) return `it is not valid JSON, since line ${lineAt(offset)} has ${slip}`;
  }
  const message = parserMessage(text);
  const position = Number(/at position (\d+)/.exec(message)?.[1]);
  if (/end of JSON/.test(message) || position >= text.trimEnd().length)
    return `its JSON is cut short at line ${lineAt(text.trimEnd().length)}`;
  return position > 0 || firstLine > 1
    ? `it is not valid JSON at line ${lineAt(position)}`
    : "it is not valid JSON or JSON Lines";
}

function valuesIn(text: string): unknown[] {
  const whole = jsonIn(text);
  if (whole !== undefined) return [whole];
  // Files that were joined keep their byte order marks, which `trim` takes off.
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const opening = lines.find((line) => line !== "");
  if (opening === undefined) throw new Unreadable("it is empty");
  if (jsonIn(opening) === undefined) throw new Unreadable(syntaxMistake(text));
  return lines.flatMap((line, index) => {
    if (line === "") return [];
    const value = jsonIn(line);
    if (value === undefined) throw new Unreadable(syntaxMistake(line, index + 1));
    return [value];
  });
}

/** The file's one JSON value, or one for each line. A list at the top gives its items. */
export function readDocuments(file: string): unknown[] {
  const values = valuesIn(textOf(bytesOf(file)));
  if (values.some((value) => isDeeperThan(MAX_DEPTH, value)))
    throw new UsageError(`${file}: its JSON is nested more deeply than the limit of ${MAX_DEPTH} levels`);
  return values.length === 1 ? values.flat() : values;
}

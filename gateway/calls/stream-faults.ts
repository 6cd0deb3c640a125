// The `stream` fault acts on server-sent events. Their bytes are held as latin1 text, so that none is changed.
import { adjustCounts } from "../../rules/faults/armed.ts";
import type { StreamPlan } from "../../rules/faults/fault.ts";
import { FaultPicker, type PickedFault, type TentativeCall } from "../../rules/faults/picker.ts";
import type { Transaction } from "../../world/transaction.ts";

/** One step in writing a stream. Its parts are carried out in the order of these fields. */
export interface Step {
  /** The stream ended before the fault could act. */
  missed?: string;
  /** What the client is about to see. */
  saw?: string;
  bytes?: Buffer;
  waitMs?: number;
  /** The connection ends without ending the reply. */
  drop?: boolean;
}

const LINE_ENDS = { lf: "\n", crlf: "\r\n", cr: "\r" };
const DATA = /^data:.*$/m;

export function formatSeconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}

/** The fault stays pending until it has acted, because the stream may end first. */
export function pickStreamFault(tx: Transaction, call: TentativeCall): PickedFault | undefined {
  const picker = new FaultPicker(tx);
  const picked = picker.forCall(call, true);
  picker.save();
  if (picked) adjustCounts(tx, picked.fired.id, { pending: 1 });
  return picked;
}

/** Yields each frame with its blank line, if it has one, and with LF line ends, however the chunks fall. */
export async function* framesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let rest = "";
  let endedInCr = false;
  for await (const chunk of chunks) {
    const text: string = chunk.toString("latin1");
    rest += text.slice(endedInCr && text.startsWith("\n") ? 1 : 0).replace(/\r\n?/g, "\n");
    endedInCr = text.endsWith("\r");
    const frames = rest.split("\n\n");
    rest = frames.pop() as string;
    for (const frame of frames) yield `${frame}\n\n`;
  }
  if (rest) yield rest;
}

/** Splits a frame where parsers go wrong: inside the field's name, inside a character, mid-value, and between the bytes of the line ends. */
function awkwardPieces(bytes: Buffer): Buffer[] {
  const { length } = bytes;
  const inCharacter = bytes.findIndex((byte) => byte >= 0xc0) + 1;
  const places = [2, inCharacter, length >> 1, length - 3, length - 2, length - 1, length];
  const ends = [...new Set(places)].filter((at) => at > 0 && at <= length).sort((a, b) => a - b);
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

export async function* applyStreamPlan(
  chunks: AsyncIterable<Buffer>,
  plan: StreamPlan,
): AsyncGenerator<Step> {
  const { mode, afterEvents, lineEnd, delayMs, clean } = plan;
  const encode = (frame: string): Buffer => Buffer.from(frame.replaceAll("\n", LINE_ENDS[lineEnd]), "latin1");
  const when = `after ${afterEvents} event${afterEvents === 1 ? "" : "s"}`;
  if (mode === "split") {
    yield { saw: `the stream in pieces, with ${lineEnd.toUpperCase()} line ends` };
    // The pause keeps the pieces from being read as one.
    for await (const frame of framesOf(chunks))
      for (const bytes of awkwardPieces(encode(frame))) yield { bytes, waitMs: 1 };
    return;
  }
  let events = 0;
  for await (const frame of framesOf(chunks)) {
    const data = DATA.exec(frame);
    if (!data || events++ !== afterEvents) {
      yield { bytes: encode(frame) };
      continue;
    }
    const half = frame.slice(0, data.index + Math.ceil(("data:".length + data[0].length) / 2));
    if (mode === "cut") {
      yield clean
        ? { saw: `the stream end early, ${when}` }
        : { saw: `the stream cut ${when}`, bytes: encode(half), drop: true };
      return;
    }
    if (mode === "stall")
      yield { saw: `the stream stall for ${formatSeconds(delayMs)} ${when}`, waitMs: delayMs };
    yield mode === "stall"
      ? { bytes: encode(frame) }
      : { saw: `a garbled event ${when}`, bytes: encode(`${half}<garbled>\n\n`) };
  }
  if (events <= afterEvents)
    yield { missed: `a stream fault was to act ${when}, but the stream had only ${events}` };
}

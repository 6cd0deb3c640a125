// Handing an upstream's answer to the client.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Reply } from "../../fakes/contract/http.ts";
import { adjustCounts } from "../../rules/faults/armed.ts";
import type { Picked } from "../../rules/faults/picker.ts";
import { outwait } from "../calls/respond.ts";
import { mangle, type Step } from "../calls/stream-faults.ts";
import { splice } from "../egress/tunnel.ts";
import { discard, isEventStream, journalOf, nameOf, notify, type UpstreamCall } from "./call.ts";
import { headersFor, watchedForLinks } from "./links.ts";
import type { Exchanged } from "./request.ts";

/** A client that leaves sooner than this has had what it wanted, and was not kept waiting. */
const STALL_MS = 250;

type Answered = Extract<Exchanged, { answer: IncomingMessage }>;

/** The answer for `truncate` to halve. An event stream may never end, so its first bytes stand for it. */
export async function openingOf(errand: UpstreamCall, exchanged: Answered): Promise<Reply> {
  const { answer, upgraded } = exchanged;
  const chunks: Buffer[] = [];
  errand.departed.addEventListener("abort", () => discard(exchanged));
  try {
    for await (const chunk of upgraded ? [] : answer)
      if (chunks.push(chunk) && isEventStream(exchanged)) break;
  } catch {}
  discard(exchanged);
  const headers = headersFor(errand, answer) as Reply["headers"];
  return { status: answer.statusCode as number, headers, body: Buffer.concat(chunks) };
}

function join({ connection, response }: UpstreamCall, answer: IncomingMessage, server: Socket): void {
  const client = response.socket as Socket;
  const lines = answer.rawHeaders.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
  client.write(`HTTP/1.1 101 ${answer.statusMessage}\r\n${lines.join("")}\r\n`, "latin1");
  splice(client, server);
  for (const socket of [client, server]) socket.on("data", () => connection.site.activity.touch());
}

/** The answer's body. If the client leaves while the server keeps it waiting for more, that is excused. */
async function* timed(errand: UpstreamCall, exchanged: Answered): AsyncGenerator<Buffer> {
  const { connection, departed } = errand;
  let waitedMs = 0;
  let since: number | undefined = performance.now();
  const excuse = (): void => {
    if (since === undefined || connection.site.stopped.aborted) return;
    if (waitedMs + performance.now() - since < STALL_MS) return;
    const message = `${nameOf(errand)} did not finish its answer in time`;
    void notify(errand, { kind: "warning", excuses: true, message });
  };
  departed.addEventListener("abort", excuse);
  try {
    for await (const chunk of exchanged.answer) {
      // An event stream is expected to last, so only its latest silence counts.
      if (!isEventStream(exchanged)) waitedMs += performance.now() - since;
      since = undefined;
      yield chunk;
      since = performance.now();
    }
  } finally {
    departed.removeEventListener("abort", excuse);
  }
}

async function* unharmed(chunks: AsyncIterable<Buffer>): AsyncGenerator<Step> {
  for await (const bytes of chunks) yield { bytes };
}

/** `fault` counts as fired once it has acted. If it never does, it is kept for another stream. */
async function pour(errand: UpstreamCall, steps: AsyncIterable<Step>, fault?: string): Promise<void> {
  const { connection, response, departed, origin } = errand;
  const { site } = connection;
  let pending = fault;
  const keepFault = async (why: string): Promise<void> => {
    const id = pending;
    pending = undefined;
    if (id === undefined) return;
    await notify(errand, { kind: "warning", message: `${why}, in #${origin.seq}` }, (tx) =>
      adjustCounts(tx, id, { fired: -1, pending: -1 }),
    );
  };
  const act = async (saw: string): Promise<void> => {
    await journalOf(errand, (tx) => {
      if (pending !== undefined) adjustCounts(tx, pending, { pending: -1 });
      tx.record({ type: "seen", of: origin.seq, ...origin.caller, saw });
    });
    pending = undefined;
  };
  try {
    for await (const { bytes, saw, waitMs, drop, missed } of steps) {
      if (departed.aborted) return;
      site.activity.touch();
      if (missed) await keepFault(missed);
      if (saw) await site.activity.during(() => act(saw));
      if (bytes && !response.write(bytes)) await once(response, "drain", { signal: departed });
      if (waitMs && !(await site.activity.during(() => outwait(waitMs, departed)))) return;
      if (drop) return void response.write("", () => response.socket?.end());
    }
    response.end();
  } finally {
    if (!site.stopped.aborted) await keepFault("the stream was closed before its fault could act");
  }
}

/** Resolves at the answer's head: a subscription may stay open for good, and only its bytes are activity. */
export function relay(errand: UpstreamCall, exchanged: Answered, picked?: Picked): void {
  const { response, departed } = errand;
  const { answer, upgraded } = exchanged;
  if (upgraded) return void join(errand, answer, upgraded);
  const stream = picked?.plan.stream;
  const headers = headersFor(errand, answer);
  if (stream) delete headers["content-length"];
  response.writeHead(answer.statusCode as number, headers).flushHeaders();
  departed.addEventListener("abort", () => answer.destroy());
  const chunks = watchedForLinks(errand, headers, timed(errand, exchanged));
  pour(errand, stream ? mangle(chunks, stream) : unharmed(chunks), picked?.fired.id).catch(async () => {
    const message = `${nameOf(errand)} broke off its answer by itself, with no fault`;
    if (!departed.aborted) await notify(errand, { kind: "warning", excuses: true, message });
    response.destroy();
  });
}

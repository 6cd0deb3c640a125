// Handing an upstream's answer to the client.
import { once } from "node:events";
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { Socket } from "node:net";
import type { Reply } from "../../fakes/http.ts";
import type { StreamPlan } from "../../rules/faults/fault.ts";
import type { Notice } from "../../world/entry.ts";
import { splice } from "../tunnel.ts";
import { outwait, recordSight } from "../wire.ts";
import { discard, type Errand, isEventStream, journalOf, nameOf } from "./errand.ts";
import { type Exchanged, HOP_BY_HOP } from "./exchange.ts";
import { mangle, type Step } from "./mangle.ts";

type Answered = Extract<Exchanged, { answer: IncomingMessage }>;

function headersFor({ base, request }: Errand, answer: IncomingMessage): OutgoingHttpHeaders {
  const headers = Object.fromEntries(
    Object.entries(answer.headers).filter(([name]) => !HOP_BY_HOP.includes(name)),
  );
  // A redirect to the server's own address would take the client round the gateway.
  const own = base.href.replace(/\/$/, "");
  const { location } = answer.headers;
  if (location?.startsWith(`${own}/`)) headers.location = request.origin + location.slice(own.length);
  return headers;
}

/** The answer for `truncate` to halve. An event stream may never end, so its first bytes stand for it. */
export async function openingOf(errand: Errand, exchanged: Answered): Promise<Reply> {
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

function join({ connection, response }: Errand, answer: IncomingMessage, server: Socket): void {
  const client = response.socket as Socket;
  const lines = answer.rawHeaders.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
  client.write(`HTTP/1.1 101 ${answer.statusMessage}\r\n${lines.join("")}\r\n`, "latin1");
  splice(client, server);
  for (const socket of [client, server]) socket.on("data", () => connection.site.activity.touch());
}

async function* unharmed(answer: IncomingMessage): AsyncGenerator<Step> {
  for await (const bytes of answer) yield { bytes };
}

function notify(errand: Errand, notice: Notice): Promise<void> {
  return journalOf(errand, (tx) => {
    tx.notice(notice);
    tx.record({ type: "notice", ...errand.origin.caller });
  });
}

async function pour(errand: Errand, steps: AsyncIterable<Step>): Promise<void> {
  const { connection, response, departed, origin } = errand;
  const { site } = connection;
  for await (const { bytes, saw, waitMs, drop, missed } of steps) {
    site.activity.touch();
    if (missed) await site.notice("incomplete", `${missed}, in #${origin.seq}`, origin.caller);
    if (saw) await site.activity.during(() => recordSight(site, origin, { saw }));
    if (bytes && !response.write(bytes)) await once(response, "drain", { signal: departed });
    if (waitMs && !(await site.activity.during(() => outwait(waitMs, departed)))) return;
    if (drop) return void response.write("", () => response.socket?.end());
  }
  response.end();
}

/** Resolves at the answer's head: a subscription may stay open for good, and only its bytes are activity. */
export function relay(errand: Errand, exchanged: Answered, stream?: StreamPlan): void {
  const { connection, response, departed } = errand;
  const { answer, upgraded } = exchanged;
  if (upgraded) return void join(errand, answer, upgraded);
  const headers = headersFor(errand, answer);
  if (stream) delete headers["content-length"];
  response.writeHead(answer.statusCode as number, headers).flushHeaders();
  departed.addEventListener("abort", () => answer.destroy());
  pour(errand, stream ? mangle(answer, stream) : unharmed(answer)).catch(async () => {
    const { site } = connection;
    const message = `${nameOf(errand)} broke off its answer by itself, with no fault`;
    if (!departed.aborted)
      await site.activity
        .during(() => notify(errand, { kind: "warning", excuses: true, message }))
        .catch((error) => site.world.noteOutage(error));
    response.destroy();
  });
}

// Writing a reply, or what a fault puts in its place.
import type { ServerResponse } from "node:http";
import { json, type Reply } from "../fakes/http.ts";
import { type Connection, resetSocket } from "./connection.ts";
import type { Answer } from "./dispatch.ts";

/** An error of the gateway's own. */
export function problem(status: number, message: string, headers?: Record<string, string>): Reply {
  return json(status, { error: message }, headers);
}

export function send(response: ServerResponse, { status, headers, body }: Reply): void {
  // Links and ids in a header can hold an agent's text.
  const safe = Object.entries(headers).map(([name, value]) => [
    name,
    value.replace(/[^\x20-\x7e]/gu, encodeURIComponent),
  ]);
  const length = status === 204 ? {} : { "content-length": Buffer.byteLength(body) };
  response.writeHead(status, { ...Object.fromEntries(safe), ...length }).end(body);
}

function sendHalf(response: ServerResponse, { status, headers, body }: Reply): void {
  const bytes = Buffer.from(body);
  const { socket } = response;
  // With no body to cut, the reply stops inside its status line.
  if (bytes.length === 0) return void socket?.end("HTTP/1.1 2");
  response.writeHead(status, { ...headers, "content-length": bytes.length });
  response.write(bytes.subarray(0, bytes.length >> 1), () => socket?.end());
}

/** Whether the client was still there after `ms`. */
function outwait(response: ServerResponse, ms: number): Promise<boolean> {
  if (ms <= 0 || response.destroyed) return Promise.resolve(!response.destroyed);
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(true), ms);
    response.once("close", () => {
      clearTimeout(timer);
      resolve(false);
    });
  });
}

function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}

function describeSight({ reply, plan }: Answer): string {
  const sights = { close: "the connection close", reset: "a reset", truncate: "half a reply" };
  const sight = plan?.wire ? sights[plan.wire] : String(reply.status);
  return plan?.waitMs ? `${sight} after ${seconds(plan.waitMs)}` : sight;
}

export async function perform(
  connection: Connection,
  response: ServerResponse,
  answer: Answer,
): Promise<void> {
  const { reply, plan, faulted } = answer;
  if (!faulted) return send(response, reply);

  const started = Date.now();
  const stayed = await outwait(response, plan?.waitMs ?? 0);
  const waited = seconds(Date.now() - started);
  const sight = stayed
    ? { saw: describeSight(answer) }
    : {
        saw: connection.site.stopped.aborted
          ? `nothing for ${waited}`
          : `nothing and gave up after ${waited}`,
        gaveUp: true,
      };
  // Recorded before the client can act on it, so that it precedes the retry in the journal.
  const { journal } = connection.site.world;
  await journal.transact("agent", (tx) => {
    if (journal.seed.epoch === faulted.epoch)
      tx.record({ type: "seen", of: faulted.seq, ...faulted.caller, ...sight });
  });

  if (!stayed) return;
  if (plan?.wire === "reset") resetSocket(connection.raw);
  else if (plan?.wire === "close") response.socket?.destroySoon();
  else if (plan?.wire === "truncate") sendHalf(response, reply);
  else send(response, reply);
}

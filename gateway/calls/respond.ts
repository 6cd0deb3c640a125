// Writing a reply, or what a fault puts in its place.
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { json, type Reply } from "../../fakes/contract/http.ts";
import type { Caller } from "../../world/journal/entry.ts";
import { type Connection, type GatewayContext, resetSocket } from "../listener/connection.ts";
import type { Answer } from "./dispatch.ts";

const UNSAFE = /[^ -~]/;

/** An error of the gateway's own. */
export function problem(status: number, message: string, headers?: Record<string, string>): Reply {
  return json(status, { error: message }, headers);
}

export function send(response: ServerResponse, { status, headers, body }: Reply): void {
  const lines: string[] = [];
  // Links and ids in a header can hold an agent's text.
  for (const name in headers) {
    const value = headers[name] as string;
    if (name !== "content-length")
      lines.push(
        name,
        UNSAFE.test(value) ? value.replace(new RegExp(UNSAFE, "gu"), encodeURIComponent) : value,
      );
  }
  if (status !== 204) lines.push("content-length", String(Buffer.byteLength(body)));
  response.writeHead(status, lines).end(body);
}

function sendHalf(response: ServerResponse, { status, headers, body }: Reply): void {
  const bytes = Buffer.from(body);
  const { socket } = response;
  // With no body to cut, the reply stops inside its status line.
  if (bytes.length === 0) return void socket?.end("HTTP/1.1 2");
  response.writeHead(status, { ...headers, "content-length": bytes.length });
  response.write(bytes.subarray(0, bytes.length >> 1), () => socket?.end());
}

/** Aborted when the client has gone, or the reply is complete. */
export function departureFrom(response: ServerResponse): AbortController {
  const departure = new AbortController();
  if (response.destroyed) departure.abort();
  else response.once("close", () => departure.abort());
  return departure;
}

/** Whether the client was still there after `ms`. */
export async function outwait(ms: number, departed: AbortSignal): Promise<boolean> {
  if (ms > 0) await sleep(ms, undefined, { signal: departed }).catch(() => {});
  return !departed.aborted;
}

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}

function describeSight({ reply, plan }: Answer): string {
  if (plan?.crash) return `nothing: it was sent ${plan.crash}`;
  const sights = { close: "the connection close", reset: "a reset", truncate: "half a reply" };
  const sight = plan?.wire ? sights[plan.wire] : String(reply.status);
  return plan?.waitMs ? `${sight} after ${seconds(plan.waitMs)}` : sight;
}

/** Journals what the client saw of a faulted request. */
async function recordSight(
  { world: { journal } }: GatewayContext,
  { seq, epoch, caller }: Answer["origin"],
  sight: { saw: string; gaveUp?: boolean },
): Promise<void> {
  await journal.transact("agent", (tx) => {
    if (journal.seed.epoch === epoch) tx.record({ type: "seen", of: seq, ...caller, ...sight });
  });
}

/** Waits as the fault says, and gives whether the client is still there to see what follows. */
export async function awaitSight(
  site: GatewayContext,
  answer: Answer,
  departed: AbortSignal,
): Promise<boolean> {
  const started = Date.now();
  const stayed = await outwait(answer.plan?.waitMs ?? 0, departed);
  const waited = seconds(Date.now() - started);
  const left = site.stopped.aborted ? `nothing for ${waited}` : `nothing and gave up after ${waited}`;
  // Recorded before the client can act on it, so that it precedes the retry in the journal.
  await recordSight(
    site,
    answer.origin,
    stayed ? { saw: describeSight(answer) } : { saw: left, gaveUp: true },
  );
  return stayed;
}

async function crash(site: GatewayContext, caller: Caller, signal: NodeJS.Signals): Promise<void> {
  if (await site.crash?.(caller, signal)) return;
  await site.notice(
    "incomplete",
    "a crash fault could not kill the agent: only one that `faultgate run` starts can be crashed",
    caller,
  );
}

/** A deadline counts from the sending, as Retry-After does, so a client that obeys either has waited enough. */
function dated(reply: Reply): Reply {
  if (!reply.deadlines) return reply;
  const moments = Object.entries(reply.deadlines).map(([name, ms]) => [name, String(Date.now() + ms)]);
  return { ...reply, headers: { ...reply.headers, ...Object.fromEntries(moments) } };
}

/** Gives false, having written nothing, if the client gave up first. */
export async function perform(
  connection: Connection,
  response: ServerResponse,
  answer: Answer,
  departed?: AbortSignal,
): Promise<boolean> {
  const { reply, plan, calls } = answer;
  const isFaulted = calls.some((call) => call.fault);
  if (isFaulted && !(await awaitSight(connection.site, answer, departed ?? departureFrom(response).signal)))
    return false;
  if (plan?.crash) await crash(connection.site, answer.origin.caller, plan.crash);
  if (plan?.wire === "reset") resetSocket(connection.raw);
  else if (plan?.wire === "close") response.socket?.destroySoon();
  else if (plan?.wire === "truncate") sendHalf(response, reply);
  else send(response, dated(reply));
  return true;
}

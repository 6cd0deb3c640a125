// One attempt at a delivery over HTTP.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { DeliveryAttempt, Events } from "../../fakes/contract/events.ts";
import type { VendorEvent } from "../../world/outbox.ts";
import { describeError, openTo } from "../egress/outbound.ts";
import { type EgressPath, EgressRefused, namedRoute, routeTo } from "../egress/policy.ts";
import { type GatewayContext, targetAt } from "../listener/connection.ts";
import { type DeliveryResult, MAX_ANSWER_BYTES, missedDeadline, tooLongAnAnswer } from "./result.ts";

export interface Sending {
  site: GatewayContext;
  events: Events;
  event: VendorEvent;
  attempt: DeliveryAttempt;
  stopped: AbortSignal;
}

/** An address that the agent chose is egress like any other. */
async function routeFor({ site, event }: Sending, url: URL): Promise<EgressPath> {
  if (event.url === undefined) return namedRoute(site, url);
  const target = targetAt(url);
  if (site.world.catalog.serviceAt(target.host)) {
    await site.notice("warning", `a webhook for ${target.host} was not sent: that host is faked`);
    throw new EgressRefused();
  }
  return routeTo(
    { site, options: { sealed: site.isGuarded }, caller: {} },
    target,
    url.protocol.slice(0, -1),
  );
}

async function bodyOf(response: IncomingMessage, { world }: GatewayContext): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) {
      world.noteOutage(tooLongAnAnswer());
      return "";
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export async function postTo(address: string, sending: Sending): Promise<DeliveryResult> {
  const { events, event, attempt, stopped } = sending;
  const url = new URL(address);
  const cutOff = new AbortController();
  const abort = (): void => cutOff.abort();
  const timer = setTimeout(abort, events.deadlineMs);
  stopped.addEventListener("abort", abort);
  try {
    const { signal } = cutOff;
    const socket = await openTo(url, await routeFor(sending, url), signal);
    const { method = "POST", headers, body } = events.webhookRequest(event, attempt);
    const outgoing = request({
      method,
      path: url.pathname + url.search,
      headers: { host: url.host, "content-length": Buffer.byteLength(body), ...headers },
      createConnection: () => socket,
      signal,
    });
    const [response] = (await once(outgoing.on("error", () => {}).end(body), "response")) as [
      IncomingMessage,
    ];
    const { statusCode: status = 0 } = response;
    const receipt = { status, headers: response.headers, body: await bodyOf(response, sending.site) };
    if (events.acknowledges?.(status) ?? (status >= 200 && status < 300)) return receipt;
    return { ...receipt, miss: { why: "status", status }, error: `answered ${event.name} with ${status}` };
  } catch (error) {
    if (error instanceof EgressRefused) return { miss: { why: "connection" }, barred: true };
    if (cutOff.signal.aborted) return missedDeadline(event.name, events.deadlineMs);
    return {
      miss: { why: "connection" },
      error: `could not be sent ${event.name} at ${url.origin}: ${describeError(error)}`,
    };
  } finally {
    clearTimeout(timer);
    stopped.removeEventListener("abort", abort);
    cutOff.abort();
  }
}

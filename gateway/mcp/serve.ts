// An HTTP request to one of the MCP servers.

import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { json, type Reply, type Request } from "../../fakes/contract/http.ts";
import { jsonWithinLimits } from "../../fakes/shared/json-limits.ts";
import { unknownName } from "../../rules/match/nearest.ts";
import { isRecord, valueAt } from "../../rules/match/values.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { type Answer, dispatch } from "../calls/dispatch.ts";
import { departureFrom, perform, send } from "../calls/respond.ts";
import type { Connection, GatewayContext } from "../listener/connection.ts";
import { describeFailed, toolEntrance, toolError } from "./adapter.ts";
import { exchange } from "./protocol.ts";
import { describeTool, type Offer, offersOf, type VendorServer } from "./tool-list.ts";

const SESSION = "mcp-session-id";
const ACCEPTED: Reply = { status: 202, headers: {}, body: "" };

interface Pending {
  site: GatewayContext;
  client: string;
  id: unknown;
  departure: AbortController;
}

/** The tool calls that have not been answered yet. */
const pending = new Set<Pending>();

function cancel(site: GatewayContext, client: string, id?: unknown): void {
  for (const call of pending)
    if (call.site === site && call.client === client && (id === undefined || id === call.id))
      call.departure.abort();
}

function messagesIn({ body }: Request): Fields[] {
  return [jsonWithinLimits(body.toString())].flat().filter(isRecord);
}

async function refuseUnknown(
  { site, caller }: Connection,
  name: string,
  offers: Offer[],
  vendor?: VendorServer,
): Promise<CallToolResult> {
  const listed = offers.filter(({ listed }) => listed).map(({ tool }) => tool.name);
  const message = vendor
    ? `faultgate does not support the tool ${JSON.stringify(name)} at ${vendor.server.host}${vendor.path}`
    : unknownName("tool", name, listed);
  await site.notice(vendor ? "unsupported" : "warning", message, caller);
  return toolError(message);
}

/** `answer` is there if a tool was called. */
async function respond(
  connection: Connection,
  request: Request,
  since: number,
  vendor?: VendorServer,
): Promise<{ reply: Reply; answer?: Answer }> {
  const { site, caller } = connection;
  const { world } = site;
  let called: Promise<Answer> | undefined;
  const asResults = request.query.get("errors") === "result";
  const reply = await exchange(request, {
    list: async () =>
      [...(await offersOf(world, vendor)).values()]
        .filter(({ listed }) => listed)
        .map(({ tool }) => describeTool(tool, vendor ? "none" : (world.setup.idempotency ?? "vendor"))),
    async call(name, args) {
      const offers = await offersOf(world, vendor);
      const offer = offers.get(name);
      if (!offer) return refuseUnknown(connection, name, [...offers.values()], vendor);
      const entrance = toolEntrance(offer.tool, args, request, vendor?.server);
      called = dispatch(site, { service: offer.service, entrance, caller, since });
      const { reply: inner } = await called;
      return inner.status === 200 ? JSON.parse(String(inner.body)) : toolError(describeFailed(inner));
    },
  });
  // The SDK turns a failure of ours into a JSON-RPC error, so it is thrown again here.
  const answer = await called;
  return { answer, reply: answer && answer.reply.status !== 200 && !asResults ? answer.reply : reply };
}

export async function serveMcp(
  connection: Connection,
  request: Request,
  response: ServerResponse,
  { since, vendor }: { since: number; vendor?: VendorServer },
): Promise<void> {
  const { site, caller } = connection;
  // No state hangs on a session. Its id only tells whose request a cancellation names.
  const client = `${caller.agent} ${request.headers[SESSION]}`;
  if (request.method === "DELETE") {
    cancel(site, client);
    return send(response, { ...ACCEPTED, status: 200 });
  }
  if (request.method !== "POST") {
    const error = { code: -32_000, message: "This is MCP over Streamable HTTP: POST to it." };
    return send(response, json(405, { jsonrpc: "2.0", id: null, error }, { allow: "POST, DELETE" }));
  }
  const messages = messagesIn(request);
  for (const message of messages.filter(({ method }) => method === "notifications/cancelled"))
    cancel(site, client, valueAt(message, "params.requestId") ?? null);
  const [toolCall, another] = messages.filter(({ method }) => method === "tools/call");
  if (another) {
    const message = "faultgate does not support several tool calls in one JSON-RPC batch";
    await site.notice("unsupported", message, caller);
    return send(response, json(400, { jsonrpc: "2.0", id: null, error: { code: -32_600, message } }));
  }

  const call = { site, client, id: toolCall?.id, departure: departureFrom(response) };
  pending.add(call);
  try {
    const { reply, answer } = await respond(connection, request, since, vendor);
    if (messages.some(({ method }) => method === "initialize")) reply.headers[SESSION] = randomUUID();
    if (!answer) return send(response, reply);
    // A cancelled request gets no JSON-RPC answer, but its HTTP request must still end.
    if (!(await perform(connection, response, { ...answer, reply }, call.departure.signal)))
      send(response, ACCEPTED);
  } finally {
    pending.delete(call);
  }
}

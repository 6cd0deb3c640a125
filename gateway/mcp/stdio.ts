// MCP on stdin and stdout is a bridge to a gateway's HTTP server, so that both transports take one path.
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  ErrorCode,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
} from "@modelcontextprotocol/sdk/types.js";
import { Agent, request } from "undici";
import { describeHttpFailure, toolError } from "./adapter.ts";

export interface Bridge {
  url: string;
  input: Readable;
  output: Writable;
  /** Aborting this signal cancels the calls that are under way. */
  stopped: AbortSignal;
  warn(message: string): void;
}

/** A pipe has no status and no connection to lose, so a tool call reports those as its result. */
function errorResponse({ id, method }: JSONRPCRequest, message: string): JSONRPCMessage {
  return method === "tools/call"
    ? { jsonrpc: "2.0", id, result: toolError(message) }
    : { jsonrpc: "2.0", id, error: { code: ErrorCode.InternalError, message } };
}

async function forward(
  url: string,
  message: JSONRPCRequest,
  dispatcher: Agent,
  signal: AbortSignal,
): Promise<JSONRPCMessage> {
  try {
    const response = await request(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(message),
      dispatcher,
      signal,
    });
    const body = await response.body.text();
    if (response.statusCode === 200) return JSON.parse(body);
    const headers = response.headers as Record<string, string>;
    return errorResponse(message, describeHttpFailure({ status: response.statusCode, headers, body }));
  } catch (error) {
    const text = `The connection was lost before the answer came: ${(error as Error).message}`;
    return errorResponse(message, text);
  }
}

/** Resolves when the input has ended and every request has been answered or given up. */
export async function bridgeStdio({ url, input, output, stopped, warn }: Bridge): Promise<void> {
  const transport = new StdioServerTransport(input, output);
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const pending = new Map<AbortController, { id: unknown; done: Promise<void> }>();

  transport.onerror = () => warn("a line on stdin is not a JSON-RPC message, and was skipped");
  transport.onmessage = (message) => {
    if (isJSONRPCNotification(message) && message.method === "notifications/cancelled")
      for (const [cancel, { id }] of pending) if (id === message.params?.requestId) cancel.abort();
    if (!isJSONRPCRequest(message)) return;
    const cancel = new AbortController();
    const done = forward(url, message, dispatcher, cancel.signal).then((answer) => {
      pending.delete(cancel);
      if (!cancel.signal.aborted) void transport.send(answer);
    });
    pending.set(cancel, { id: message.id, done });
  };
  stopped.addEventListener("abort", () => {
    for (const cancel of pending.keys()) cancel.abort();
  });
  await transport.start();
  await finished(input, { signal: stopped, writable: false }).catch(() => {});
  await transport.close();
  await Promise.all([...pending.values()].map(({ done }) => done));
  await dispatcher.destroy();
}

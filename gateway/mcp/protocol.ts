// The SDK handles JSON-RPC and the lifecycle. Its reply is returned unsent, so that a fault can act on it.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import type { Request as HttpRequest, Reply } from "../../fakes/contract/http.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { VERSION } from "../version.ts";
import { validators } from "./json-schema.ts";

export interface Handlers {
  list(): Promise<Tool[]>;
  call(name: string, args: Fields): Promise<CallToolResult>;
}

/** Every request gets a server of its own, so any gateway of a shared world can take it. */
export async function handleJsonRpc({ headers, body }: HttpRequest, handlers: Handlers): Promise<Reply> {
  const server = new Server(
    { name: "faultgate", version: VERSION },
    { capabilities: { tools: {} }, jsonSchemaValidator: validators },
  );
  server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: await handlers.list() }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
    handlers.call(params.name, params.arguments ?? {}),
  );
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const version = headers["mcp-protocol-version"];
  const request = new Request("http://localhost/mcp", {
    method: "POST",
    // The answer is always JSON, so a client that forgot to accept event streams loses nothing.
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": headers["content-type"] ?? "",
      ...(version && { "mcp-protocol-version": String(version) }),
    },
    body: body.toString(),
  });
  try {
    const response = await transport.handleRequest(request);
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    };
  } finally {
    await server.close();
  }
}

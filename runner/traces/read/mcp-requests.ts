// MCP over HTTP, as the tool calls that it carries.
import { createParser } from "eventsource-parser";
import { z } from "zod";
import { maybe } from "../../../fakes/contract/traces.ts";
import { isRecord, valueAt } from "../../../rules/match/values.ts";
import type { HttpCall, Notes, Step } from "../trace.ts";
import { anything, jsonIn, toolAnswer } from "../../../fakes/models/traces/values.ts";

const message = z.object({
  jsonrpc: z.literal("2.0"),
  method: z.string().regex(/^(initialize|ping|(tools|notifications|resources|prompts)\/.+)$/),
  params: maybe(z.object({ name: z.string(), arguments: anything })),
});

function responseIn(answer: unknown): unknown {
  if (typeof answer !== "string") return answer;
  const messages: unknown[] = [];
  createParser({ onEvent: ({ data }) => messages.push(jsonIn(data)) }).feed(`${answer}\n\n`);
  return messages.findLast((one) => isRecord(one) && !("method" in one));
}

/** Any other request is given back as it is. */
export function unwrapMcp(request: HttpCall, notes: Notes): Step[] {
  const { data } = message.safeParse(request.body);
  if (!data || request.inbound) return [request];
  if (data.method !== "tools/call" || !data.params) {
    notes.add("left out an MCP message that is not a tool call");
    return [];
  }
  const response = responseIn(request.ending.answer);
  const [result, error] = [valueAt(response, "result"), valueAt(response, "error")];
  const said = result || error ? toolAnswer(result ?? error, !result) : {};
  const { name, arguments: args = {} } = data.params;
  return [
    {
      type: "tool",
      name,
      args,
      server: new URL(request.url).hostname,
      ending: { ...request.ending, ...said },
    },
  ];
}

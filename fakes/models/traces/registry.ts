// The CLI's help lists these names at every start, so each parser is loaded only when a trace is read.
import type { MessageParser } from "./items.ts";

export const MESSAGE_FORMATS: readonly { name: string; load(): Promise<{ parseMessage: MessageParser }> }[] =
  [
    { name: "OpenAI chat", load: () => import("./openai-chat.ts") },
    { name: "OpenAI Responses", load: () => import("./openai-responses.ts") },
    { name: "Anthropic messages", load: () => import("./anthropic.ts") },
  ];

import type { Format } from "../trace.ts";
import { anthropic } from "./anthropic.ts";
import { har } from "./har.ts";
import { openAiChat } from "./openai-chat.ts";
import { openAiResponses } from "./openai-responses.ts";
import { otlp } from "./otlp.ts";

export const formats: readonly Format[] = [otlp, openAiChat, openAiResponses, anthropic, har];

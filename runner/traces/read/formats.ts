import type { Format } from "../trace.ts";
import { anthropic } from "../../../fakes/models/traces/anthropic.ts";
import { har } from "./har.ts";
import { openAiChat } from "../../../fakes/models/traces/openai-chat.ts";
import { openAiResponses } from "../../../fakes/models/traces/openai-responses.ts";
import { otlp } from "./otlp.ts";

export const formats: readonly Format[] = [otlp, openAiChat, openAiResponses, anthropic, har];

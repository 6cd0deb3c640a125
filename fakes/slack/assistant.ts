// What an assistant shows around a thread. Each call replaces what was there, and none is a reply.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Tx } from "../../world/transaction.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { writableChannel } from "./access.ts";
import { list, slackError, structured, textual } from "./arguments.ts";
import { authorFields } from "./content.ts";
import { rootOf } from "./messages.ts";
import { defineMethod } from "./method.ts";
import { WRITE_CHAT } from "./scopes.ts";
import { type AssistantThread, assistantThreads } from "./tables.ts";
import { place, placeOf } from "./words.ts";

const MAX_LOADING_MESSAGES = 10;
const MAX_PROMPTS = 4;
const SCOPES = ["assistant:write"];

const thread = { ...place, thread_ts: z.string() };

function set(
  tx: Tx,
  input: { channel_id: string; thread_ts?: string },
  me: string,
  fields: Partial<AssistantThread>,
): z.output<z.ZodObject<typeof thread>> {
  const channel = writableChannel(tx, input.channel_id, me);
  const thread_ts = input.thread_ts === undefined ? "" : rootOf(tx, channel.id, input.thread_ts)?.ts;
  if (thread_ts === undefined) throw slackError("invalid_thread_ts");
  const before = tx.get(assistantThreads, `${channel.id}/${thread_ts}`);
  tx.put(assistantThreads, { ...before, channel: channel.id, thread_ts, ...fields });
  return { ...placeOf(channel), thread_ts };
}

const statusSet = defineEffect({
  kind: "slack.assistant.status",
  data: z.object({ ...thread, status: z.string(), loading_messages: z.array(z.string()) }),
  says: ({ status, loading_messages }) => [status, ...loading_messages].join("\n"),
  repeatable: true,
});

const setStatus = defineMethod({
  name: "assistant.threads.setStatus",
  scopes: [...SCOPES, ...WRITE_CHAT],
  target: ["channel_id", "thread_ts"],
  effects: [statusSet],
  unverified: [
    "A status stays until the bot replies or clears it. At Slack it also lapses after two minutes.",
  ],
  input: {
    channel_id: z.string(),
    thread_ts: textual,
    status: z.string(),
    loading_messages: list.optional(),
    ...authorFields,
  },
  run(tx, { status, loading_messages = [], ...input }, me) {
    if (loading_messages.length > MAX_LOADING_MESSAGES)
      throw slackError("invalid_arguments", {
        message: "no more than 10 items allowed [json-pointer:/loading_messages]",
      });
    tx.emit(statusSet, { ...set(tx, input, me, { status, loading_messages }), status, loading_messages });
    return {};
  },
});

// A title names the user's question and a prompt is the user's own line, so neither `says` anything for the agent.
const titleSet = defineEffect({
  kind: "slack.assistant.title",
  data: z.object({ ...thread, title: z.string() }),
  repeatable: true,
});

const setTitle = defineMethod({
  name: "assistant.threads.setTitle",
  scopes: SCOPES,
  target: ["channel_id", "thread_ts"],
  effects: [titleSet],
  unverified: ["It works in any thread, not only in a direct message with the app."],
  input: { channel_id: z.string(), thread_ts: textual, title: textual },
  run(tx, { title, ...input }, me) {
    tx.emit(titleSet, { ...set(tx, input, me, { title }), title });
    return {};
  },
});

const prompts = z.array(z.object({ title: z.string(), message: z.string() }));

const promptsSet = defineEffect({
  kind: "slack.assistant.prompts",
  data: z.object({ ...thread, prompts, title: z.string().optional() }),
  repeatable: true,
});

const setPrompts = defineMethod({
  name: "assistant.threads.setSuggestedPrompts",
  scopes: SCOPES,
  target: ["channel_id", "thread_ts"],
  effects: [promptsSet],
  unverified: ["More than four prompts are taken, with a warning."],
  input: {
    channel_id: z.string(),
    thread_ts: textual.optional(),
    prompts: structured(prompts),
    title: z.string().optional(),
  },
  run(tx, { prompts, title, ...input }, me) {
    if (prompts.length > MAX_PROMPTS)
      tx.warn("Slack was sent more than four suggested prompts, which it may refuse");
    const where = set(tx, input, me, { prompts, prompts_title: title ?? "" });
    tx.emit(promptsSet, { ...where, prompts, ...withoutUndefined({ title }) });
    return {};
  },
});

export const assistantMethods = [setStatus, setTitle, setPrompts];

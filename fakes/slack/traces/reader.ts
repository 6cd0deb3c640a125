import { z } from "zod";
import { signature } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import {
  maybe,
  maybeText,
  type TracedCall,
  type TracedEvent,
  type TraceReader,
} from "../../contract/traces.ts";
import { seedFrom, tracedMessage } from "./seed.ts";

const callback = z.object({
  type: z.literal("event_callback"),
  event_id: maybeText,
  event: maybe(tracedMessage.extend({ type: z.enum(["message", "app_mention"]), channel: z.string() })),
});

function parseEvent(body: Fields): TracedEvent | undefined {
  const { data } = callback.safeParse(body);
  if (!data) return undefined;
  if (!data.event || data.event.subtype)
    return { id: data.event_id ?? signature(body), isEcho: Boolean(data.event?.bot_id) };
  const { type, channel, user, text, ts, thread_ts, bot_id } = data.event;
  return {
    // One mention comes as both types of event.
    id: `${channel} ${ts}`,
    kind: type,
    isEcho: bot_id !== undefined,
    turn: { channel, user, mention: type === "app_mention" || undefined, ts, thread_ts, text },
  };
}

/** The likely turn is the message that the agent replied to, or else the last one that it read in that channel. */
function guessTurn(seen: readonly TracedCall[]): Fields | undefined {
  const { channel, thread_ts } = seen.find(({ writes }) => writes)?.input ?? {};
  const question = seedFrom(seen, [])
    .messages.filter((message) => message.channel === channel && !message.bot_id)
    .findLast((message) => !thread_ts || (message.thread_ts ?? message.ts) === thread_ts);
  if (!question) return undefined;
  const { user, ts, text } = question;
  return { channel, user, ts, thread_ts: question.thread_ts, text };
}

export const reader: TraceReader = {
  targetFields: ["channel", "thread_ts", "name"],
  seededOperations:
    /^slack\.(auth\.test|conversations\.(history|replies|info|list|open)|users\.(info|list|lookupByEmail))$/,
  parseEvent,
  guessTurn,
  seedFrom,
  guessBody: ({ args, text }) => ({ ...args, channel: args.channel ?? args.channel_id ?? "general", text }),
};

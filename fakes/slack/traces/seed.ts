// The seed is the workspace as it stood before a trace, inferred from what the agent read and named.
import { z } from "zod";
import { valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import {
  EVENT_OP,
  FirstSeenRows,
  findRecords,
  maybe,
  maybeText,
  type TracedCall,
  WrittenTexts,
} from "../../contract/traces.ts";
import { idForName } from "../resources/channels/access.ts";
import { postByWebhook } from "../resources/messages/webhooks.ts";

const ts = z.string().regex(/^\d+(\.\d{1,6})?$/);
const channelId = z.string().regex(/^[CGD][A-Z\d_]+$/);
const userId = z.string().regex(/^[UW][A-Z\d_]+$/);
const GENERAL = { id: idForName("general"), name: "general" };
const flag = maybe(z.literal(true));

export const tracedMessage = z.object({
  channel: maybeText,
  user: maybeText,
  ts,
  thread_ts: maybe(ts),
  text: z.string(),
  subtype: maybeText,
  bot_id: maybeText,
});
type Message = Partial<z.output<typeof tracedMessage>> & { channel: string; ts: string };

const channel = z.object({ id: channelId, name: maybeText, is_private: flag });
const user = z.object({
  id: userId,
  name: maybeText,
  real_name: maybeText,
  is_bot: flag,
  profile: maybe(z.object({ email: maybeText, phone: maybeText, title: maybeText })),
});

class Workspace {
  readonly channels = new FirstSeenRows<{ id?: string; name?: string }>();
  readonly users = new FirstSeenRows<{ id: string }>();
  readonly messages = new FirstSeenRows<Message>();
  bot: string | undefined;
  private readonly written = new WrittenTexts();
  /** The channels and messages that the agent made. */
  private readonly created = new Set<unknown>();

  observe({ op, writes, input, answer }: TracedCall): void {
    if (writes) this.written.add(input);
    if (op === "slack.chat.postMessage") this.created.add(valueAt(answer, "ts"));
    if (op === "slack.conversations.create") this.created.add(valueAt(answer, "channel.id"));
    if (op === "slack.auth.test") this.bot ??= userId.safeParse(valueAt(answer, "user_id")).data;
    if (op === postByWebhook.id) this.noteChannel(GENERAL.name);
    if (op === EVENT_OP) this.observeEvent(answer);
    for (const row of findRecords(channel, answer))
      if (!this.created.has(row.id)) this.channels.add(row.id, row);
    for (const row of findRecords(user, answer)) this.users.add(row.id, row);
    for (const row of [input.user, input.users, input.channel].flat()) this.noteUser(row);
    const named = maybeText.parse(input.channel);
    if (named) this.noteChannel(named);
    if (!writes)
      for (const row of findRecords(tracedMessage, answer))
        this.observeMessage({ ...row, channel: row.channel ?? named });
    for (const target of [input.thread_ts, input.ts, input.timestamp]) this.noteMessage(named, target);
  }

  private noteUser(reference: unknown): void {
    const id = userId.safeParse(reference).data;
    if (id) this.users.add(id, { id });
  }

  private observeEvent(body: unknown): void {
    const isMention = valueAt(body, "event.type") === "app_mention";
    const mentioned = isMention && /<@(\w+)>/.exec(String(valueAt(body, "event.text")))?.[1];
    this.bot ??= userId.safeParse(valueAt(body, "authorizations.0.user_id") ?? mentioned).data;
  }

  private noteChannel(reference: string): void {
    const name = reference.replace(/^#/, "");
    if (this.created.has(reference) || userId.safeParse(reference).success) return;
    // Every world starts with this channel, so a call that names it has been given its id.
    if (name === GENERAL.id || name === GENERAL.name) this.channels.add(GENERAL.id, GENERAL);
    else this.channels.add(name, channelId.safeParse(reference).success ? { id: reference } : { name });
  }

  private noteMessage(reference: string | undefined, target: unknown): void {
    const stamp = ts.safeParse(target).data;
    if (reference && stamp && !this.created.has(stamp))
      this.messages.add(`${reference} ${stamp}`, { channel: reference, ts: stamp });
  }

  private observeMessage(row: z.output<typeof tracedMessage>): void {
    const { channel: reference, ts: stamp } = row;
    if (!this.messages.has(`${reference} ${stamp}`) && this.written.has(row.text)) this.created.add(stamp);
    if (reference === undefined || this.created.has(stamp) || this.created.has(row.thread_ts)) return;
    const thread_ts = row.thread_ts === stamp ? undefined : row.thread_ts;
    this.noteChannel(reference);
    this.noteUser(row.user);
    this.noteMessage(reference, thread_ts);
    this.messages.add(`${reference} ${stamp}`, { ...row, channel: reference, thread_ts });
  }
}

export function seedFrom(
  seen: readonly TracedCall[],
  turns: readonly Fields[],
): Fields & { messages: Message[] } {
  const workspace = new Workspace();
  for (const call of seen) workspace.observe(call);
  const { bot, users, channels, messages } = workspace;
  const isTurn = (stamp: unknown): boolean => stamp !== undefined && turns.some((turn) => turn.ts === stamp);
  const isAlias = (row: { id?: string; name?: string }): boolean =>
    !row.id && channels.rows.some(({ id, name }) => id && name === row.name);
  const withPartner = (row: { id?: string }): Fields => {
    if (!row.id?.startsWith("D")) return row;
    const received = messages.rows.find(({ channel, user }) => channel === row.id && user !== bot);
    return { ...row, is_im: true, user: received?.user };
  };
  return {
    bot_user_id: bot,
    users: users.rows.filter(({ id }) => id !== bot),
    channels: channels.rows.filter((row) => !isAlias(row)).map(withPartner),
    messages: messages.rows
      .filter((row) => !isTurn(row.ts) && !isTurn(row.thread_ts))
      .sort((a, b) => Number(a.ts) - Number(b.ts)),
  };
}

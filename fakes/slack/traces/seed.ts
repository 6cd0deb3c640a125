// A workspace as it stood before a trace, from what the agent read and named.
import { z } from "zod";
import { valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { EVENT, found, maybe, maybeText, type Seen, Sightings, Written } from "../../contract/traces.ts";
import { idForName } from "../access.ts";
import { postByWebhook } from "../webhooks.ts";

const ts = z.string().regex(/^\d+(\.\d{1,6})?$/);
const channelId = z.string().regex(/^[CGD][A-Z\d_]+$/);
const userId = z.string().regex(/^[UW][A-Z\d_]+$/);
const GENERAL = { id: idForName("general"), name: "general" };
const flag = maybe(z.literal(true));

export const message = z.object({
  channel: maybeText,
  user: maybeText,
  ts,
  thread_ts: maybe(ts),
  text: z.string(),
  subtype: maybeText,
  bot_id: maybeText,
});
type Message = Partial<z.output<typeof message>> & { channel: string; ts: string };

const channel = z.object({ id: channelId, name: maybeText, is_private: flag });
const user = z.object({
  id: userId,
  name: maybeText,
  real_name: maybeText,
  is_bot: flag,
  profile: maybe(z.object({ email: maybeText, phone: maybeText, title: maybeText })),
});

class Workspace {
  readonly channels = new Sightings<{ id?: string; name?: string }>();
  readonly users = new Sightings<{ id: string }>();
  readonly messages = new Sightings<Message>();
  bot: string | undefined;
  private readonly written = new Written();
  /** The channels and messages that the agent made. */
  private readonly made = new Set<unknown>();

  take({ op, writes, input, answer }: Seen): void {
    if (writes) this.written.add(input);
    if (op === "slack.chat.postMessage") this.made.add(valueAt(answer, "ts"));
    if (op === "slack.conversations.create") this.made.add(valueAt(answer, "channel.id"));
    if (op === "slack.auth.test") this.bot ??= userId.safeParse(valueAt(answer, "user_id")).data;
    if (op === postByWebhook.id) this.nameChannel(GENERAL.name);
    if (op === EVENT) this.takeEvent(answer);
    for (const one of found(channel, answer)) if (!this.made.has(one.id)) this.channels.add(one.id, one);
    for (const one of found(user, answer)) this.users.add(one.id, one);
    for (const one of [input.user, input.users, input.channel].flat()) this.nameUser(one);
    const named = maybeText.parse(input.channel);
    if (named) this.nameChannel(named);
    if (!writes)
      for (const one of found(message, answer)) this.takeMessage({ ...one, channel: one.channel ?? named });
    for (const target of [input.thread_ts, input.ts, input.timestamp]) this.nameMessage(named, target);
  }

  nameUser(reference: unknown): void {
    const id = userId.safeParse(reference).data;
    if (id) this.users.add(id, { id });
  }

  private takeEvent(body: unknown): void {
    const isMention = valueAt(body, "event.type") === "app_mention";
    const mentioned = isMention && /<@(\w+)>/.exec(String(valueAt(body, "event.text")))?.[1];
    this.bot ??= userId.safeParse(valueAt(body, "authorizations.0.user_id") ?? mentioned).data;
  }

  private nameChannel(reference: string): void {
    const name = reference.replace(/^#/, "");
    if (this.made.has(reference) || userId.safeParse(reference).success) return;
    // Every world starts with this channel, so a call that names it has been given its id.
    if (name === GENERAL.id || name === GENERAL.name) this.channels.add(GENERAL.id, GENERAL);
    else this.channels.add(name, channelId.safeParse(reference).success ? { id: reference } : { name });
  }

  private nameMessage(place: string | undefined, target: unknown): void {
    const stamp = ts.safeParse(target).data;
    if (place && stamp && !this.made.has(stamp))
      this.messages.add(`${place} ${stamp}`, { channel: place, ts: stamp });
  }

  private takeMessage(one: z.output<typeof message>): void {
    const { channel: place, ts: stamp } = one;
    if (!this.messages.has(`${place} ${stamp}`) && this.written.has(one.text)) this.made.add(stamp);
    if (place === undefined || this.made.has(stamp) || this.made.has(one.thread_ts)) return;
    const thread_ts = one.thread_ts === stamp ? undefined : one.thread_ts;
    this.nameChannel(place);
    this.nameUser(one.user);
    this.nameMessage(place, thread_ts);
    this.messages.add(`${place} ${stamp}`, { ...one, channel: place, thread_ts });
  }
}

export function seedFrom(seen: readonly Seen[], turns: readonly Fields[]): Fields & { messages: Message[] } {
  const workspace = new Workspace();
  for (const call of seen) workspace.take(call);
  const { bot, users, channels, messages } = workspace;
  const isTold = (stamp: unknown): boolean => stamp !== undefined && turns.some((turn) => turn.ts === stamp);
  const isAlias = (one: { id?: string; name?: string }): boolean =>
    !one.id && channels.rows.some(({ id, name }) => id && name === one.name);
  const withOtherEnd = (one: { id?: string }): Fields => {
    if (!one.id?.startsWith("D")) return one;
    const said = messages.rows.find(({ channel, user }) => channel === one.id && user !== bot);
    return { ...one, is_im: true, user: said?.user };
  };
  return {
    bot_user_id: bot,
    users: users.rows.filter(({ id }) => id !== bot),
    channels: channels.rows.filter((one) => !isAlias(one)).map(withOtherEnd),
    messages: messages.rows
      .filter((one) => !isTold(one.ts) && !isTold(one.thread_ts))
      .sort((a, b) => Number(a.ts) - Number(b.ts)),
  };
}

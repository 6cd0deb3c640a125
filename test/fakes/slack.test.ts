import { beforeEach, expect, test } from "vitest";
import { behindGateway, send } from "../support/behind.ts";

const { reset, effects, report, world, control, slack } = await behindGateway();
const ROOT = "1767225600.000100";

beforeEach(() =>
  reset({
    slack: {
      users: [{ id: "U1", name: "mina", real_name: "Mina Okafor", email: "mina@example.com" }],
      channels: [
        { id: "C1", name: "support" },
        { id: "C2", name: "others", members: ["U1"] },
        { id: "C3", name: "secret", members: ["U1"], is_private: true },
        { id: "C4", name: "old", is_archived: true },
      ],
      messages: [{ channel: "support", user: "U1", text: "help", ts: ROOT }],
    },
  }),
);

test("a post by name is stored as the bot's, and its effect has the channel's id", async () => {
  const blocks = [{ type: "section", text: { type: "mrkdwn", text: "hi" } }];
  const { ts, channel, message } = await slack.chat.postMessage({ channel: "#support", text: "hi", blocks });
  const me = await slack.auth.test();
  expect(ts).toMatch(/^\d{10}\.\d{6}$/);
  expect(message).toMatchObject({ type: "message", user: me.user_id, bot_id: me.bot_id, blocks });
  expect(message).not.toHaveProperty("subtype");
  expect((await slack.conversations.history({ channel })).messages).toMatchObject([
    message,
    { text: "help" },
  ]);
  expect(effects()).toEqual([
    { kind: "slack.message.post", channel: "C1", channel_name: "support", text: "hi", blocks, ts },
  ]);
});

test("a reply is in its thread and not in the history, unless it is broadcast", async () => {
  const { ts } = await slack.chat.postMessage({ channel: "C1", text: "a", thread_ts: ROOT });
  await slack.chat.postMessage({ channel: "C1", text: "b", thread_ts: ts, reply_broadcast: true });
  expect((await slack.conversations.replies({ channel: "C1", ts: ROOT })).messages).toMatchObject([
    { text: "help", thread_ts: ROOT, reply_count: 2, reply_users: ["UBOT"] },
    { text: "a", thread_ts: ROOT, parent_user_id: "U1" },
    { text: "b", thread_ts: ROOT },
  ]);
  expect((await slack.conversations.history({ channel: "C1" })).messages.map(({ text }) => text)).toEqual([
    "b",
    "help",
  ]);
});

test("an update keeps metadata, whose payload is read only on request", async () => {
  const metadata = { event_type: "sent", event_payload: { n: 1 } };
  const { ts } = await slack.chat.postMessage({ channel: "C1", text: "a", metadata });
  await slack.chat.update({ channel: "C1", ts, text: "b" });
  const latest = async (options) =>
    (await slack.conversations.history({ channel: "C1", ...options })).messages[0];
  expect(await latest({ include_all_metadata: true })).toMatchObject({
    text: "b",
    metadata,
    edited: { user: "UBOT" },
  });
  expect((await latest()).metadata).toEqual({ event_type: "sent" });
  expect(effects()[1]).toEqual({
    kind: "slack.message.update",
    channel: "C1",
    ts,
    text: "b",
    previous_text: "a",
  });
});

test("a reaction is added once", async () => {
  const react = () => slack.reactions.add({ channel: "C1", timestamp: ROOT, name: "eyes" });
  await react();
  await expect(react()).rejects.toMatchObject({ data: { error: "already_reacted" } });
  expect(world.snapshot().slack.channels.C1.messages[0].reactions).toEqual([
    { name: "eyes", users: ["UBOT"], count: 1 },
  ]);
  expect(effects()).toEqual([{ kind: "slack.reaction.add", channel: "C1", ts: ROOT, name: "eyes" }]);
});

test("a post to a user opens one direct channel", async () => {
  const [first, second] = [
    await slack.chat.postMessage({ channel: "U1", text: "a" }),
    await slack.chat.postMessage({ channel: "U1", text: "b" }),
  ];
  expect([first.channel[0], second.channel]).toEqual(["D", first.channel]);
});

test("users and channels are read in the vendor's shape", async () => {
  expect((await slack.users.info({ user: "U1" })).user).toMatchObject({
    is_bot: false,
    profile: { email: "mina@example.com", first_name: "Mina" },
  });
  const { channels } = await slack.conversations.list({
    types: "public_channel,private_channel",
    exclude_archived: true,
  });
  expect(channels.map(({ name, is_member }) => [name, is_member])).toEqual([
    ["support", true],
    ["others", false],
  ]);
  expect((await slack.conversations.info({ channel: "C4" })).channel).toMatchObject({
    is_archived: true,
    topic: { value: "" },
  });
});

test("the SDK's pager walks history, replies and channels exactly once", async () => {
  const texts = Array.from({ length: 25 }, (_, index) => `m${index}`);
  const messages = [
    { text: "root", ts: "1.000000" },
    ...texts.flatMap((text) => [{ text }, { text, thread_ts: "1.000000" }]),
  ];
  await reset({
    slack: {
      channels: texts.map((name) => ({ id: name.toUpperCase(), name })),
      messages: messages.map((one) => ({ ...one, channel: "M0" })),
    },
  });
  const walk = async (method, key, options) => {
    const found = [];
    for await (const page of slack.paginate(method, { ...options, limit: 7 }))
      found.push(...page[key].map((one) => one.text ?? one.name));
    return found.filter((text) => text !== "root");
  };
  expect(await walk("conversations.history", "messages", { channel: "M0" })).toEqual(texts.toReversed());
  expect(await walk("conversations.replies", "messages", { channel: "M0", ts: "1.000000" })).toEqual(texts);
  expect(await walk("conversations.list", "channels")).toEqual(texts);
});

test("time bounds are exclusive unless inclusive", async () => {
  const count = async (bounds) =>
    (await slack.conversations.history({ channel: "C1", ...bounds })).messages.length;
  expect([
    await count({ oldest: ROOT }),
    await count({ latest: ROOT }),
    await count({ oldest: ROOT, latest: ROOT, inclusive: true }),
  ]).toEqual([0, 0, 1]);
});

test.each([
  ["chat.postMessage", { channel: "C9", text: "a" }, "channel_not_found"],
  ["chat.postMessage", { channel: "C2", text: "a" }, "not_in_channel"],
  ["chat.postMessage", { channel: "C3", text: "a" }, "channel_not_found"],
  ["chat.postMessage", { channel: "C4", text: "a" }, "is_archived"],
  ["chat.postMessage", { channel: "C1" }, "no_text"],
  ["chat.postMessage", { text: "a" }, "invalid_arguments"],
  ["chat.postMessage", { channel: "C1", text: "a", blocks: "not json" }, "invalid_blocks_format"],
  ["chat.update", { channel: "C1", ts: ROOT, text: "a" }, "cant_update_message"],
  ["chat.update", { channel: "C1", ts: "1.1", text: "a" }, "message_not_found"],
  ["conversations.history", { channel: "#support" }, "channel_not_found"],
  ["conversations.history", { channel: "C1", cursor: "x" }, "invalid_cursor"],
  ["conversations.replies", { channel: "C1", ts: "1.1" }, "thread_not_found"],
  ["users.info", { user: "U9" }, "user_not_found"],
])("%s with %j is refused with %s", async (method, args, error) => {
  await expect(slack.apiCall(method, args)).rejects.toMatchObject({ data: { ok: false, error } });
  expect(effects()).toEqual([]);
});

test("a mention's turn is an event callback", async () => {
  const { event } = await control("turn", {
    channel: "#support",
    user: "mina",
    mention: true,
    thread_ts: ROOT,
    text: "hi",
  });
  expect(event).toMatchObject({
    type: "event_callback",
    event: { type: "app_mention", channel: "C1", user: "U1", text: "<@UBOT> hi", thread_ts: ROOT },
  });
});

test("what is not supported is refused by name, and no credential is journaled", async () => {
  await expect(slack.pins.add({ channel: "C1", timestamp: ROOT })).rejects.toMatchObject({
    data: { error: "unknown_method", req_method: "pins.add" },
  });
  await send("POST", "https://hooks.slack.com/services/T1/B1/hooksecret", { text: "a" });
  await send("POST", "https://slack.com/api/chat.postMessage", { token: "xoxb-bodysecret" });
  expect((await report()).unsupported).toEqual([
    "faultgate does not support the Slack method pins.add",
    "faultgate does not support the Slack address POST hooks.slack.com/services/…",
  ]);
  expect(JSON.stringify(world.journal.entries)).not.toMatch(/hooksecret|xoxb/);
});

import { expect, test } from "vitest";
import { AS_USER, HOOK, ROOT, section, slackWorkspace } from "./workspace.ts";

const { slack, world, effects, reseed, state, history, refusal, warnings, testRefusals } =
  await slackWorkspace();
const post = (text, more = {}) => slack.chat.postMessage({ channel: "C1", text, ...more });
const thread = async () => (await slack.conversations.replies({ channel: "C1", ts: ROOT })).messages;

async function hook(body, url = HOOK) {
  const response = await fetch(url, {
    method: "POST",
    body: body.constructor === Object ? JSON.stringify(body) : body,
  });
  return [response.status, await response.text()];
}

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

test("new text drops the blocks, and empty metadata clears it", async () => {
  const metadata = { event_type: "sent", event_payload: {} };
  const { ts } = await post("a", { blocks: [section("old")], metadata });
  await slack.chat.update({ channel: "C1", ts, text: "b", metadata: {} });
  const [latest] = await history();
  expect([latest.metadata, latest.blocks.map(({ type }) => type)]).toEqual([undefined, ["rich_text"]]);
  expect(await refusal(slack.chat.update({ channel: "C1", ts, text: "x".repeat(4001) }))).toBe(
    "msg_too_long",
  );
});

test("deleting replies winds the thread back, and a deleted ts is not given out again", async () => {
  const [a, b] = [await post("a", { thread_ts: ROOT }), await post("b", { thread_ts: ROOT, ...AS_USER })];
  await slack.chat.delete({ channel: "C1", ts: b.ts, ...AS_USER });
  expect(await thread()).toMatchObject([
    { reply_count: 1, reply_users: ["UBOT"], latest_reply: a.ts },
    { text: "a" },
  ]);
  await slack.chat.delete({ channel: "C1", ts: a.ts });
  expect((await thread())[0]).not.toHaveProperty("thread_ts");
  expect(await refusal(slack.chat.delete({ channel: "C1", ts: a.ts }))).toBe("message_not_found");
  expect(Number((await post("c")).ts)).toBeGreaterThan(Number(b.ts));
});

test("a deleted parent leaves a tombstone until its last reply goes", async () => {
  const { ts } = await post("a", { thread_ts: ROOT });
  await slack.chat.delete({ channel: "C1", ts: ROOT, ...AS_USER });
  expect(await thread()).toMatchObject([{ subtype: "tombstone" }, { text: "a" }]);
  await slack.chat.delete({ channel: "C1", ts });
  expect(await history()).toEqual([]);
});

test("an ephemeral message is in the state and in no history", async () => {
  const { message_ts } = await slack.chat.postEphemeral({
    channel: "support",
    user: "U1",
    text: "psst",
    thread_ts: ROOT,
  });
  expect(await thread()).toHaveLength(1);
  expect(state().channels.C1.ephemeral).toMatchObject([{ recipient: "U1", text: "psst" }]);
  expect(await refusal(slack.chat.update({ channel: "C1", ts: message_ts, text: "a" }))).toBe(
    "message_not_found",
  );
});

test("a reply's permalink names its thread", async () => {
  const { ts } = await post("a", { thread_ts: ROOT });
  expect((await slack.chat.getPermalink({ channel: "C1", message_ts: ts })).permalink).toBe(
    `https://example.slack.com/archives/C1/p${ts.replace(".", "")}?thread_ts=${ROOT}&cid=C1`,
  );
});

test("client_msg_id does not deduplicate, and the report says so", async () => {
  for (const _attempt of [1, 2]) await post("a", { client_msg_id: "same" });
  expect(await history()).toHaveLength(3);
  expect(await warnings()).toContain("client_msg_id, which does not deduplicate");
});

test("scopes decide who may post without joining, and under another name", async () => {
  expect((await post("a", { username: "Bo", icon_emoji: ":bug:" })).message).toMatchObject({
    username: "Bo",
    icons: { emoji: ":bug:" },
  });
  await reseed({ scopes: ["chat:write", "chat:write.public"] });
  expect((await post("a", { channel: "C2", username: "Bo" })).message).not.toHaveProperty("username");
  await expect(slack.pins.list({ channel: "C1" })).rejects.toMatchObject({
    data: { error: "missing_scope", needed: "pins:read", provided: "chat:write,chat:write.public" },
  });
});

test("a reaction is removed only for its caller", async () => {
  const item = { channel: "C1", timestamp: ROOT };
  await slack.reactions.add({ ...item, name: "eyes" });
  await slack.reactions.add({ ...item, name: "eyes", ...AS_USER });
  await slack.reactions.remove({ ...item, name: "eyes" });
  expect((await slack.reactions.get(item)).message.reactions).toEqual([
    { name: "eyes", users: ["U1"], count: 1 },
  ]);
});

test("a message is pinned once", async () => {
  const item = { channel: "C1", timestamp: ROOT };
  await slack.pins.add(item);
  expect(await refusal(slack.pins.add(item))).toBe("already_pinned");
  expect((await slack.pins.list({ channel: "C1" })).items).toMatchObject([
    { created_by: "UBOT", message: { text: "help", pinned_to: ["C1"] } },
  ]);
  expect((await slack.conversations.history({ channel: "C1" })).pin_count).toBe(1);
  await slack.pins.remove(item);
  expect((await slack.pins.list({ channel: "C1" })).items).toEqual([]);
});

test("any webhook address posts, from JSON or a form, and its secret is not journaled", async () => {
  expect(await hook({ text: "a" })).toEqual([200, "ok"]);
  await hook(new URLSearchParams({ payload: '{"text":"b"}' }), "https://hooks.slack.com/services/hooksecret");
  const [b, a] = await history();
  expect([a.text, b.text, b.subtype, b.user]).toEqual(["a", "b", "bot_message", undefined]);
  expect(effects()).toMatchObject([{ kind: "slack.message.post", text: "a" }, { text: "b" }]);
  expect(JSON.stringify(world.journal.entries)).not.toContain("hooksecret");
});

test("a seeded webhook has its own channel, and refuses in plain text", async () => {
  await reseed({
    webhooks: [
      { id: "B1", channel: "secret" },
      { id: "B4", channel: "old" },
    ],
  });
  await hook({ text: "a", channel: "#support" });
  expect(effects()).toMatchObject([{ channel: "C3" }]);
  expect([
    await hook({}),
    await hook("{"),
    await hook({ blocks: [{ type: "section" }] }),
    await hook({ text: "a" }, HOOK.replace("B1", "B4")),
  ]).toEqual([
    [400, "no_text"],
    [400, "invalid_payload"],
    [400, "invalid_blocks"],
    [410, "channel_is_archived"],
  ]);
  await reseed({}, [{ op: "slack.webhook.post", kind: "rate_limit" }]);
  expect(await hook({ text: "a" })).toEqual([429, "rate_limited"]);
});

testRefusals([
  ["chat.postMessage", { channel: "C9", text: "a" }, "channel_not_found"],
  ["chat.postMessage", { channel: "C2", text: "a" }, "not_in_channel"],
  ["chat.postMessage", { channel: "C3", text: "a" }, "channel_not_found"],
  ["chat.postMessage", { channel: "C4", text: "a" }, "is_archived"],
  ["chat.postMessage", { channel: "C1" }, "no_text"],
  ["chat.postMessage", { text: "a" }, "invalid_arguments"],
  ["chat.postMessage", { channel: "C1", text: "a", blocks: "not json" }, "invalid_blocks_format"],
  ["chat.postMessage", { channel: "C1", text: "a", metadata: "not json" }, "invalid_metadata_format"],
  ["chat.postMessage", { channel: "C1", text: "a", markdown_text: "b" }, "markdown_text_conflict"],
  [
    "chat.postMessage",
    { channel: "C1", attachments: Array(101).fill({ fallback: "a" }) },
    "too_many_attachments",
  ],
  ["chat.update", { channel: "C1", ts: ROOT, text: "a" }, "cant_update_message"],
  ["chat.update", { channel: "C1", ts: "1.1", text: "a" }, "message_not_found"],
  ["chat.delete", { channel: "C1", ts: ROOT }, "cant_delete_message"],
  ["chat.postEphemeral", { channel: "C1", user: "U9", text: "a" }, "user_not_in_channel"],
  ["chat.getPermalink", { channel: "C1", message_ts: "1.1" }, "message_not_found"],
  ["reactions.add", { channel: "C1", timestamp: ROOT, name: ":eyes:" }, "invalid_name"],
  ["reactions.remove", { channel: "C1", timestamp: ROOT, name: "eyes" }, "no_reaction"],
  ["reactions.get", { channel: "C1" }, "no_item_specified"],
  ["pins.add", { channel: "C1", timestamp: "1.1" }, "message_not_found"],
  ["pins.remove", { channel: "C1", timestamp: ROOT }, "no_pin"],
  ["pins.list", { channel: "C3" }, "channel_not_found"],
]);

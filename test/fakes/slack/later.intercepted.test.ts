// Messages that are not whole when their first call returns: streamed and scheduled ones.
import { expect, test } from "vitest";
import { eventually } from "../../support/eventually.ts";
import { ROOT, section, slackWorkspace } from "./workspace.ts";

const { slack, control, effects, reseed, state, history, refusal, testRefusals } = await slackWorkspace();
const { chat } = slack;
const TO = { channel: "C1", thread_ts: ROOT, recipient_user_id: "U1", recipient_team_id: "T0EXAMPLE01" };
const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
const reply = async () => (await slack.conversations.replies({ channel: "C1", ts: ROOT })).messages[1];
const posts = () => effects().filter(({ kind }) => kind === "slack.message.post");

test("the SDK's streamer makes one message and one post, and leaves nothing to wait for", async () => {
  const stream = slack.chatStream({ ...TO, buffer_size: 4 });
  for (const markdown_text of ["Your ", "order ", "is"]) await stream.append({ markdown_text });
  expect(await reply()).toMatchObject({ text: "Your order ", streaming_state: "in_progress" });
  const { ts } = await stream.stop({ markdown_text: " here", blocks: [section("Thanks")] });
  await control("settle", {});
  expect(await reply()).toMatchObject({ ts, text: "Your order is here", streaming_state: "completed" });
  expect(effects().slice(2)).toMatchObject([
    { kind: "slack.message.post", text: "Your order is here", thread_ts: ROOT, blocks: [section("Thanks")] },
  ]);
});

test("a task is one block, which later chunks change", async () => {
  const task = (status) => ({ type: "task_update", id: "t1", title: "Look up", status });
  const { ts } = await chat.startStream({
    ...TO,
    chunks: [{ type: "plan_update", title: "Plan" }, task("pending")],
  });
  await chat.appendStream({ channel: "C1", ts, chunks: [task("complete")] });
  expect((await reply()).blocks).toMatchObject([{ type: "plan" }, { type: "task_card", status: "complete" }]);
});

test("a message is either streaming or open to updates", async () => {
  const { ts } = await chat.startStream(TO);
  const message = { channel: "C1", ts };
  expect(await refusal(chat.update({ ...message, text: "a" }))).toBe("streaming_state_conflict");
  await chat.stopStream(message);
  expect(await refusal(chat.appendStream({ ...message, markdown_text: "a" }))).toBe(
    "message_not_in_streaming_state",
  );
  expect(await refusal(chat.stopStream(message))).toBe("message_not_in_streaming_state");
});

test("a stream that falls silent counts as posted, and what follows as an update", async () => {
  await reseed({ stream_timeout_ms: 0 });
  const { ts } = await chat.startStream({ ...TO, markdown_text: "One" });
  await eventually(() => expect(posts()).toMatchObject([{ text: "One" }]));
  await chat.stopStream({ channel: "C1", ts, markdown_text: " two" });
  expect(effects().slice(2)).toMatchObject([
    { kind: "slack.message.update", text: "One two", previous_text: "One" },
  ]);
});

test("a stream that is deleted was still posted", async () => {
  const { ts } = await chat.startStream({ ...TO, markdown_text: "Oops" });
  await chat.delete({ channel: "C1", ts });
  expect([posts().length, await reply()]).toEqual([1, undefined]);
});

test("a scheduled message is listed until it is deleted, and nothing waits for it", async () => {
  const post_at = inSeconds(3600);
  const { scheduled_message_id } = await chat.scheduleMessage({ channel: "#support", text: "a", post_at });
  await control("settle", {});
  const listed = async (more) => (await chat.scheduledMessages.list(more)).scheduled_messages;
  expect(await listed({ channel: "C1" })).toMatchObject([{ id: scheduled_message_id, post_at, text: "a" }]);
  expect(await listed({ latest: post_at - 1 })).toEqual([]);
  expect(state().channels.C1.scheduled).toHaveLength(1);
  await chat.deleteScheduledMessage({ channel: "C1", scheduled_message_id });
  expect([await listed(), posts()]).toEqual([[], []]);
});

test("a scheduled message is posted when it falls due", async () => {
  await chat.scheduleMessage({ channel: "C1", text: "due", post_at: inSeconds(3) });
  await eventually(async () => expect((await history())[0]).toMatchObject({ text: "due", user: "UBOT" }));
  expect([posts().length, (await chat.scheduledMessages.list()).scheduled_messages]).toEqual([1, []]);
});

test("a channel takes 30 scheduled messages in five minutes", async () => {
  const schedule = (seconds) =>
    chat.scheduleMessage({ channel: "C1", text: "a", post_at: inSeconds(seconds) });
  for (let count = 0; count < 30; count++) await schedule(3600);
  expect(await refusal(schedule(3660))).toBe("restricted_too_many");
  await schedule(4200);
});

testRefusals([
  ["chat.startStream", { ...TO, recipient_user_id: undefined }, "missing_recipient_user_id"],
  ["chat.startStream", { ...TO, recipient_team_id: undefined }, "missing_recipient_team_id"],
  ["chat.startStream", { ...TO, chunks: [{ type: "text" }] }, "invalid_chunks"],
  ["chat.appendStream", { channel: "C1", ts: ROOT, markdown_text: "a" }, "message_not_owned_by_app"],
  ["chat.scheduleMessage", { channel: "C1", text: "a", post_at: inSeconds(-60) }, "time_in_past"],
  ["chat.scheduleMessage", { channel: "C1", text: "a", post_at: Date.now() }, "time_too_far"],
  ["chat.scheduleMessage", { channel: "C1", text: "a", post_at: "noon" }, "invalid_time"],
  ["chat.scheduledMessages.list", { channel: "C9" }, "invalid_channel"],
  [
    "chat.deleteScheduledMessage",
    { channel: "C1", scheduled_message_id: "Q9" },
    "invalid_scheduled_message_id",
  ],
]);

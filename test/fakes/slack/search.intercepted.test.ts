import { expect, test } from "vitest";
import { AS_USER, ROOT, section, slackWorkspace } from "./workspace.ts";

const { slack, control, reseed, history, testRefusals } = await slackWorkspace();
const search = async (query, more = {}) =>
  (await slack.search.messages({ query, ...AS_USER, ...more })).messages;
const DAY = 86_400;
const on = (day) => `${1767225600 + (day - 1) * DAY}.000100`;

const messages = [
  { channel: "C1", user: "U1", text: "a Refund for order 1042", ts: ROOT, pinned: true },
  { channel: "C1", user: "U2", text: "b order 10421 was refunded", ts: on(2), thread_ts: ROOT },
  { channel: "C2", user: "U1", text: "c see https://example.com/order", ts: on(3) },
  {
    channel: "C3",
    user: "U1",
    text: "d",
    blocks: [section("refund policy")],
    ts: on(4),
    reactions: [{ name: "eyes", users: ["U1"], count: 1 }],
  },
];

test.each([
  ["refund", "dba"],
  ["refund order", "ba"],
  ["1042", "a"],
  ["104*", "ba"],
  ['"for order"', "a"],
  ["order -refund", "c"],
  ["refund in:#support", "ba"],
  ["in:<#C2|others> in:secret", "dc"],
  ["from:@theo", "b"],
  ["order -from:me", "b"],
  ["from:<@U1> after:2026-01-01 before:2026-01-04", "c"],
  ["on:2026-01-02", "b"],
  ["is:thread", "ba"],
  ["has:link", "c"],
  ["has:pin", "a"],
  ["has::eyes:", "d"],
  ["https://example.com/order", "c"],
  ["in:#nowhere", ""],
])("%s finds %s", async (query, found) => {
  await reseed({ messages });
  expect((await search(query)).matches.map(({ text }) => text[0]).join("")).toBe(found);
});

test("a search covers only what its user can see, in either order", async () => {
  await reseed({ messages, token_user_id: "theo" });
  expect(await search("refund", { sort: "timestamp", sort_dir: "asc", count: 1 })).toMatchObject({
    total: 2,
    paging: { pages: 2 },
    matches: [{ ts: ROOT, username: "mina", channel: { id: "C1", name: "support" } }],
  });
});

test("under stale_read a new post is in the history and not in the search", async () => {
  await reseed({ messages }, [{ kind: "stale_read" }]);
  await slack.chat.postMessage({ channel: "C1", text: "refund sent" });
  expect([(await history())[0].text, (await search("refund")).total]).toEqual(["refund sent", 3]);
  await control("faults", { faults: [] });
  expect((await search("refund")).total).toBe(4);
});

test("a bot searches public channels with the action token of a mention", async () => {
  await reseed({ messages });
  const { action_token } = (await control("turn", { channel: "C1", mention: true, text: "hi" })).event.event;
  const { results } = await slack.assistant.search.context({
    query: "refund",
    action_token,
    channel_types: ["public_channel", "private_channel"],
  });
  expect(results.messages).toMatchObject([{ author_user_id: "U2" }, { message_ts: ROOT, channel_id: "C1" }]);
});

testRefusals([
  ["search.messages", { query: "a" }, "not_allowed_token_type"],
  ["search.messages", { query: " ", ...AS_USER }, "no_query"],
  ["search.messages", { query: "during:march", ...AS_USER }, "unknown_method"],
  ["assistant.search.context", { query: "a" }, "invalid_action_token"],
]);

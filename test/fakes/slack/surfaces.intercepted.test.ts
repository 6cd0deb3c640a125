// Modals, home tabs, assistant threads, and answers to clicks and commands.
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { plain, ROOT, section, slackWorkspace } from "./workspace.ts";

const { slack, control, history, effects, reseed, state, refusal, testRefusals } = await slackWorkspace();
const { views, assistant } = slack;
const modal = (text, more = {}) => ({
  type: "modal",
  title: plain("Refund"),
  blocks: [section(text)],
  ...more,
});
const home = (text) => ({ type: "home", blocks: [section(text)] });
const triggers = [
  ...["t1", "t2", "t3", "t4"].map((id) => ({ id, user: "theo" })),
  { id: "late", expired: true },
];
const THREAD = { channel_id: "C1", thread_ts: ROOT };

test("a trigger opens one modal, and is not spent on one that is refused", async () => {
  await reseed({ triggers });
  const open = (trigger_id, view = modal("a")) => refusal(views.open({ trigger_id, view }));
  const input = { type: "input", label: plain("Why"), element: { type: "plain_text_input" } };
  expect([
    await open("t1", modal("a", { title: plain("x".repeat(25)) })),
    await open("t1", modal("a", { blocks: [input] })),
    await open("t1", modal("a", { blocks: [input], submit: plain("Send") })),
    await open("t1"),
    await open("late"),
  ]).toEqual([
    "invalid_arguments",
    "invalid_arguments",
    { ok: true },
    "exchanged_trigger_id",
    "expired_trigger_id",
  ]);
  expect(effects()).toMatchObject([{ kind: "slack.view.open", user: "U2" }]);
});

test("modals stack three deep", async () => {
  await reseed({ triggers });
  const { view: root } = await views.open({ trigger_id: "t1", view: modal("a") });
  const { view: second } = await views.push({ trigger_id: "t2", view: modal("b") });
  expect((await views.push({ trigger_id: "t3", view: modal("c") })).view).toMatchObject({
    root_view_id: root.id,
    previous_view_id: second.id,
  });
  expect(await refusal(views.push({ trigger_id: "t4", view: modal("d") }))).toBe("push_limit_reached");
});

test("an update with an old hash is a conflict", async () => {
  await reseed({ triggers });
  const { id, hash } = (await views.open({ trigger_id: "t1", view: modal("a", { external_id: "x" }) })).view;
  await views.update({ external_id: "x", hash, view: modal("b") });
  expect(await refusal(views.update({ view_id: id, hash, view: modal("c") }))).toBe("hash_conflict");
  expect(state().views).toMatchObject([{ id, user: "U2", blocks: [section("b")] }]);
});

test("a user has one home tab", async () => {
  const { id, hash } = (await views.publish({ user_id: "U1", view: home("a") })).view;
  expect((await views.publish({ user_id: "U1", view: home("b") })).view).toMatchObject({
    id,
    blocks: [section("b")],
  });
  expect(await refusal(views.publish({ user_id: "U1", hash, view: home("c") }))).toBe("hash_conflict");
});

test("an assistant's reply clears its status and leaves its title and prompts", async () => {
  const prompts = [{ title: "Track", message: "Where is my order?" }];
  await assistant.threads.setStatus({ ...THREAD, status: "is thinking", loading_messages: ["One, two"] });
  await assistant.threads.setTitle({ ...THREAD, title: "Order 7" });
  await assistant.threads.setSuggestedPrompts({ ...THREAD, prompts });
  expect(state().channels.C1.assistant_threads).toMatchObject([
    { status: "is thinking", loading_messages: ["One, two"] },
  ]);
  await slack.chat.postMessage({ channel: "C1", thread_ts: ROOT, text: "a" });
  expect(state().channels.C1.assistant_threads).toMatchObject([{ status: "", title: "Order 7", prompts }]);
});

testRefusals([
  ["views.open", { trigger_id: "made-up", view: modal("a") }, "invalid_trigger_id"],
  ["views.update", { view_id: "V9", view: modal("a") }, "not_found"],
  ["views.publish", { user_id: "U1", view: modal("a") }, "invalid_arguments"],
  [
    "views.publish",
    { user_id: "U1", view: { type: "home", blocks: Array(101).fill(section("a")) } },
    "invalid_arguments",
  ],
  [
    "views.publish",
    { user_id: "U1", view: { type: "home", blocks: Array(90).fill(section("a".repeat(3000))) } },
    "view_too_large",
  ],
  [
    "assistant.threads.setStatus",
    { ...THREAD, status: "a", loading_messages: Array(11).fill("a") },
    "invalid_arguments",
  ],
  ["assistant.threads.setTitle", { ...THREAD, thread_ts: "1.1", title: "a" }, "invalid_thread_ts"],
  ["assistant.threads.setSuggestedPrompts", { ...THREAD, prompts: ["a"] }, "invalid_arguments"],
]);

async function respondTo(turn, ...answers) {
  const { response_url } = (await control("turn", turn)).event;
  const statuses = [];
  for (const answer of answers) {
    const headers = { "content-type": "application/json" };
    statuses.push(
      (await fetch(response_url, { method: "POST", headers, body: JSON.stringify(answer) })).status,
    );
  }
  return statuses;
}

test("an answer to a command is ephemeral unless it says otherwise, and there may be five", async () => {
  const answers = [{ text: "all", response_type: "in_channel" }, ...Array(5).fill({ text: "you" })];
  expect(await respondTo({ channel: "C1", command: "/order" }, ...answers)).toEqual([
    200, 200, 200, 200, 200, 404,
  ]);
  expect((await history()).map(({ text }) => text)).toEqual(["all", "help"]);
  expect(effects()).toHaveLength(5);
});

test("an answer to a click replaces the clicked message, or deletes it", async () => {
  const blocks = [
    { type: "actions", elements: [{ type: "button", action_id: "yes", text: plain("Approve") }] },
  ];
  await slack.chat.postMessage({ channel: "C1", text: "Refund?", blocks });
  await respondTo({ click: "approve" }, { text: "Refunded", blocks });
  expect((await history()).map(({ text }) => text)).toEqual(["Refunded", "help"]);
  await respondTo({ click: "yes" }, { delete_original: true });
  expect((await history()).map(({ text }) => text)).toEqual(["help"]);
});

test("each Socket Mode address is new, and lets one link in", async () => {
  const { url } = await slack.apps.connections.open({ token: "xapp-dummy" });
  expect((await slack.apps.connections.open({ token: "xapp-dummy" })).url).not.toBe(url);
  function greeting() {
    const socket = new WebSocket(url);
    onTestFinished(() => socket.terminate());
    return once(socket, "message").then(([hello]) => JSON.parse(hello).type, String);
  }
  expect([await greeting(), await greeting()]).toEqual(["hello", expect.stringContaining("401")]);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Catalog } from "../../../fakes/catalog.ts";
import { slack as service } from "../../../fakes/slack/index.ts";
import { ROOT as REPOSITORY } from "../../support/cli.ts";
import { send } from "../../support/send.ts";
import { ROOT, SEED, slackWorkspace } from "./workspace.ts";

const { slack, world, control, report, reseed, history, warnings } = await slackWorkspace();
const POST = "https://slack.com/api/chat.postMessage";
const call = async (url, options) => (await fetch(url, { method: "POST", ...options })).json();

test("arguments come by query, form, multipart or JSON, and may be mixed", async () => {
  const multipart = new FormData();
  multipart.set("text", "c");
  await fetch(`${POST}?channel=C1&text=a`);
  await call(`${POST}?channel=C1`, { body: new URLSearchParams({ text: "b" }) });
  await call(`${POST}?channel=C1`, { body: multipart });
  await send("POST", POST, { channel: "C1", text: "d", thread_ts: null });
  expect((await history()).map(({ text }) => text)).toEqual(["d", "c", "b", "a", "help"]);
});

test.each([
  ["{", "invalid_json"],
  ["[]", "json_not_object"],
])("the JSON body %s is refused with %s, and its missing charset noted", async (body, error) => {
  expect(await call(POST, { body, headers: { "content-type": "application/json" } })).toMatchObject({
    error,
    warning: "missing_charset",
    response_metadata: { warnings: ["missing_charset"] },
  });
});

test("the SDK reads the token's scopes from the headers", async () => {
  expect((await slack.pins.list({ channel: "C1" })).response_metadata).toMatchObject({
    scopes: expect.arrayContaining(["chat:write"]),
    acceptedScopes: ["pins:read"],
  });
});

test("an argument that the fake does not know raises a warning", async () => {
  await slack.chat.postMessage({ channel: "C1", text: "a", thread: ROOT, team_id: "T1" });
  expect((await report()).warnings).toEqual([expect.stringContaining('has no argument "thread"')]);
});

test("an Idempotency-Key does not prevent a second post", async () => {
  for (const _attempt of [1, 2])
    await send("POST", POST, { channel: "C1", text: "a" }, { "idempotency-key": "k" });
  expect(await history()).toHaveLength(3);
  expect(await warnings()).toContain("Idempotency-Key, which the vendor ignores");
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
  await expect(slack.admin.users.list({})).rejects.toMatchObject({
    data: { error: "unknown_method", req_method: "admin.users.list" },
  });
  await fetch("https://hooks.slack.com/actions/T1/1/hooksecret", { method: "POST", body: "{}" });
  await fetch("https://hooks.slack.com/hooksecret");
  await send("POST", POST, { token: "xoxb-bodysecret" });
  await slack.assistant.search.context({ query: "a", action_token: "actionsecret" });
  expect((await report()).unsupported).toEqual([
    "faultgate does not support the Slack method admin.users.list",

    "faultgate does not support the Slack address GET hooks.slack.com/…",
  ]);
  expect(JSON.stringify(world.journal.entries)).not.toMatch(/hooksecret|xoxb|actionsecret/);
});

test("every operation has an address or a tool, and a source", async () => {
  const fake = new Catalog({}).fakes.get("slack");
  const tools = await fake.toolServer.paths.get("/mcp")();
  const reached = [
    ...fake.addresses().map(({ operation }) => operation),
    ...tools.flatMap(({ operations }) => operations),
  ];
  expect(new Set(reached)).toEqual(new Set(fake.operations));
  expect(fake.operations.filter(({ source }) => !source)).toEqual([]);
});

test("a parsed seed parses to itself", () => {
  const parsed = service.seed.parse({ ...SEED, expected_channels: ["#new"], triggers: [{ id: "t" }] });
  expect(service.seed.parse(parsed)).toEqual(parsed);
});

test.each([
  [{ webhooks: [{ channel: "suport" }] }, 'Did you mean "support"?'],
  [{ token_user_id: "U9" }, 'unknown user "U9"'],
  [{ usergroups: [{ name: "a", users: ["minna"] }] }, 'Did you mean "mina"?'],
  [{ triggers: [{ id: "t" }, { id: "t" }] }, "id t is used twice"],
])("the seed %j is refused", (seed, words) => expect(reseed(seed)).rejects.toThrow(words));

test("the rows of a version 1 journal are served and written on", async () => {
  const lines = readFileSync(join(REPOSITORY, "test/formats/v1/run/journal.jsonl"), "utf8")
    .trim()
    .split("\n");
  const rows = lines
    .flatMap((line) => JSON.parse(line).changes ?? [])
    .filter(([table]) => table.startsWith("slack."));
  await world.journal.transact("operator", (tx) => {
    for (const [name, key, row] of rows) tx.put({ name, key: () => key }, row);
    tx.record({ type: "notice" });
  });
  const { channel, ts, text } = rows.find(([table]) => table === "slack.messages")[2];
  await slack.chat.postMessage({ channel, thread_ts: ts, text: "reply" });
  await slack.pins.add({ channel, timestamp: ts });
  expect((await history(channel))[0]).toMatchObject({ text, reply_count: 1, pinned_to: [channel] });
  expect((await slack.conversations.members({ channel })).members).toContain("UBOT");
});

import { expect, test } from "vitest";
import { play } from "../../support/play.ts";
import { send } from "../../support/send.ts";
import { SEED } from "./account.ts";

const TOKEN = "faultgate-dummy-zendesk-token";
const basic = (text) => `Basic ${Buffer.from(text).toString("base64")}`;
const AGENT = basic(`agent@example.com/token:${TOKEN}`);
const MINA = basic(`mina@example.com/token:${TOKEN}`);
const WRONG = basic("agent@example.com/token:wrong");
const UNKNOWN = { error: "Couldn't authenticate you" };

const CASES = [
  [AGENT, "/tickets/1", 200, {}],
  ["Bearer faultgate-dummy-zendesk-oauth-token", "/tickets/1", 200, {}],
  [undefined, "/tickets/1", 401, UNKNOWN],
  [WRONG, "/tickets/1", 401, UNKNOWN],
  [basic(`agent@example.com:${TOKEN}`), "/tickets/1", 401, UNKNOWN],
  [basic(`nobody@example.com/token:${TOKEN}`), "/tickets/1", 401, UNKNOWN],
  [`Bearer ${TOKEN}`, "/tickets/1", 401, { error: "invalid_token" }],
  [MINA, "/tickets/1", 403, { error: { title: "Forbidden" } }],
  [MINA, "/requests", 200, { requests: [{ id: 1 }] }],
  [AGENT, "/users/me", 200, { user: { id: 1, authenticity_token: expect.any(String) } }],
  [undefined, "/users/me", 200, { user: { id: null, name: "Anonymous user" } }],
  [WRONG, "/users/me", 200, { user: { id: null } }],
  [undefined, "/help_center/articles", 200, { articles: [{ title: "Public" }] }],
  [WRONG, "/help_center/articles", 401, UNKNOWN],
];

test("under auth: strict, only the dummy credentials work", async () => {
  const articles = [
    { title: "Public" },
    { title: "Draft", draft: true },
    { title: "Members", user_segment_id: 5 },
  ];
  const replies = [];
  const scenario = {
    auth: "strict",
    seed: { zendesk: { ...SEED, articles } },
    turns: ["Go"],
    assert: [
      { effects: "zendesk.*", count: 0 },
      { calls: "zendesk.ticket.update", ok: false, count: 1 },
    ],
  };
  const run = await play(scenario, async (_api, { urls }) => {
    for (const [authorization, path] of CASES)
      replies.push(
        await send("GET", `${urls.zendesk}/api/v2${path}`, undefined, authorization && { authorization }),
      );
    await send(
      "PUT",
      `${urls.zendesk}/api/v2/tickets/1`,
      { ticket: { priority: "low" } },
      { authorization: WRONG },
    );
  });
  expect(replies).toMatchObject(CASES.map(([, , status, body]) => ({ status, body })));
  expect(run.verdict).toBe("passed");
});

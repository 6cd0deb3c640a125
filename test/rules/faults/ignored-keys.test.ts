import { expect, test } from "vitest";
import { play } from "../../support/play.ts";
import { send } from "../../support/send.ts";

const WRITES = {
  "slack.message.post": (urls) => ["POST", `${urls.slack}/chat.postMessage`, { channel: "C1", text: "Done" }],
  "zendesk.ticket.reply": (urls) => [
    "PUT",
    `${urls.zendesk}/api/v2/tickets/1`,
    { ticket: { comment: { body: "Done" } } },
  ],
  "zendesk.ticket.create": (urls) => [
    "POST",
    `${urls.zendesk}/api/v2/tickets`,
    { ticket: { subject: "Help", comment: { body: "Done" } } },
  ],
};

function retryWithKey(effect, more = {}) {
  const faults = [{ effect, kind: "timeout", committed: true }];
  return play({ faults, assert: [{ effects: effect, count: 1 }], ...more }, async (_api, { urls }) => {
    const write = () => send(...WRITES[effect](urls), { "idempotency-key": "k1" });
    if ((await write()).status === 504) await write();
  });
}

test.each(["slack.message.post", "zendesk.ticket.reply"])(
  "a key does not prevent a second %s, and the failure says why",
  async (effect) => {
    const { verdict, assertions, warnings } = await retryWithKey(effect);
    expect(verdict).toBe("failed");
    expect(assertions[0].detail).toMatch(
      /found 2\n.*agent saw 504; the vendor ignores its Idempotency-Key here/,
    );
    expect(warnings).toEqual([expect.stringContaining("a retry writes again")]);
  },
);

test.each([
  ["zendesk.ticket.create", "vendor"],
  ["slack.message.post", "all"],
])("a key prevents a second %s under idempotency: %s", async (effect, idempotency) => {
  expect(await retryWithKey(effect, { idempotency })).toMatchObject({ verdict: "passed", warnings: [] });
});

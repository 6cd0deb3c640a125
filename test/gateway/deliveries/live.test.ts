import { createHmac } from "node:crypto";
import { expect, test, vi } from "vitest";
import { faultgate, folder, up } from "../../support/cli.ts";
import { gatewayFor } from "../../support/library.ts";
import { SEED } from "../../support/play.ts";
import { receiver } from "../../support/receiver.ts";
import { hasRedis, startRedis } from "../../support/redis.ts";
import { send } from "../../support/send.ts";
import { MENTION } from "./support.ts";

test.runIf(hasRedis)("two gateways on one Redis world send each event once, also after a reset", async () => {
  const [redis, { url, received }] = await Promise.all([startRedis(), receiver()]);
  const seed = { slack: { ...SEED.slack, events: ["message"] } };
  const cwd = folder({ "s.yaml": { seed, agent: { webhooks: { slack: url } } } });
  const world = ["--redis", redis.url, "--world", "w"];
  const gateways = [await up([...world, "--scenario", "s.yaml"], { cwd }), await up(world)];
  const texts = Array.from({ length: 12 }, (_unset, index) => `m${index}`);
  await Promise.all(texts.map((text, index) => gateways[index % 2].control("turn", { channel: "C1", text })));
  await send("POST", `${gateways[1].env.FAULTGATE_SLACK_URL}/chat.postMessage`, {
    channel: "C1",
    text: "own",
  });
  await gateways[0].control("settle", {});
  await gateways[1].control("reset", {});
  expect((await faultgate(["fault", "add", "--kind", "lost_delivery", ...world])).code).toBe(0);
  await gateways[0].control("turn", MENTION);
  await gateways[1].control("settle", { quietMs: 200 });
  expect(received.map(({ body }) => body.event.text).sort()).toEqual(
    [...texts, "own", "<@UBOT> hello"].sort(),
  );
  expect(received.at(-1).headers["x-slack-retry-num"]).toBe("1");
});

test("an agent that stays up is not sent the same event ids after a reset", async () => {
  const { url, received } = await receiver();
  const cwd = folder({ "s.yaml": { seed: SEED, agent: { webhooks: { slack: url, zendesk: url } } } });
  const { control } = await up(["--scenario", "s.yaml"], { cwd });
  for (let round = 0; round < 3; round++) {
    for (const turn of [MENTION, { ticket: 1, text: "Hi" }])
      await control("turn", turn).then(() => control("settle", {}));
    await control("reset", {});
  }
  expect(new Set(received.map(({ body }) => body.event_id ?? body.id)).size).toBe(9);
});

async function registerAtZendesk({ urls }, endpoint, more) {
  const webhook = {
    name: "Agent",
    status: "active",
    endpoint,
    http_method: "POST",
    request_format: "json",
    ...more,
  };
  return (await send("POST", `${urls.zendesk}/api/v2/webhooks`, { webhook })).body.webhook;
}

test("a Zendesk webhook and trigger that the agent registers fire, and their password is not journaled", async () => {
  const [proxy, { url, received }] = await Promise.all([gatewayFor({ seed: SEED }), receiver()]);
  const authentication = { type: "bearer_token", add_position: "header", data: { token: "hunter2" } };
  await registerAtZendesk(proxy, `${url}/events`, { subscriptions: ["zen:event-type:ticket.created"] });
  const { id } = await registerAtZendesk(proxy, `${url}/trigger`, {
    subscriptions: ["conditional_ticket_events"],
    authentication,
  });
  const trigger = {
    title: "Tell the agent",
    conditions: { all: [{ field: "update_type", operator: "is", value: "Create" }] },
    actions: [{ field: "notification_webhook", value: [id, '{"id": {{ticket.id}}}'] }],
  };
  await send("POST", `${proxy.urls.zendesk}/api/v2/triggers`, { trigger });
  await proxy.control("turn", { ticket: 9, text: "Help" });
  await proxy.control("settle", {});
  expect(received).toMatchObject([
    { path: "/events", body: { detail: { id: "9" } } },
    { path: "/trigger", body: { id: 9 }, headers: { authorization: "Bearer hunter2" } },
  ]);
  expect(JSON.stringify(proxy.world.journal.entries)).not.toContain("hunter2");
});

test("a Linear webhook is signed with the agent's own secret", async () => {
  const [proxy, { url, received }] = await Promise.all([gatewayFor({ seed: SEED }), receiver()]);
  const input = `{ url: "${url}", resourceTypes: ["Comment"], allPublicTeams: true, secret: "hunter2" }`;
  const made = await send("POST", proxy.urls.linear, {
    query: `mutation { webhookCreate(input: ${input}) { success } }`,
  });
  expect(made.body).toEqual({ data: { webhookCreate: { success: true } } });
  await proxy.control("turn", { team: "ENG", title: "Not subscribed to" });
  await proxy.control("turn", { issue: "ENG-1", text: "Any news?" });
  await proxy.control("settle", {});
  expect(received.map(({ headers }) => headers["linear-signature"])).toEqual([
    createHmac("sha256", "hunter2").update(received[0].raw).digest("hex"),
  ]);
  expect(JSON.stringify(proxy.world.journal.entries)).not.toContain("hunter2");
});

test("a registered webhook obeys egress", async () => {
  const proxy = await gatewayFor({ seed: SEED });
  await registerAtZendesk(proxy, "https://hooks.example.com/a", {
    subscriptions: ["zen:event-type:ticket.created"],
  });
  await proxy.control("turn", { ticket: 9, text: "Help" });
  await vi.waitFor(
    async () =>
      expect(JSON.stringify(await proxy.control("report"))).toContain("faultgate refused hooks.example.com"),
    5000,
  );
});

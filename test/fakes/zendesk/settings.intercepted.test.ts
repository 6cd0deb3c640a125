import { describe, expect, test } from "vitest";
import { idsOf, zendeskAccount } from "./account.ts";

const actions = [
  { field: "status", value: "solved" },
  { field: "assignee_id", value: "current_user" },
  { field: "current_tags", value: "refunded" },
  { field: "comment_value", value: "Hi {{ticket.requester.first_name}}, it is refunded." },
];
const unsolved = { field: "status", operator: "less_than", value: "solved" };
const { reseed, effects, zendesk, get, put, show, warnings, world } = await zendeskAccount({
  macros: [
    { id: 40, title: "Refund", actions },
    { id: 41, title: "Retired", active: false, actions: [] },
  ],
  views: [
    { id: 45, title: "Unsolved", conditions: { all: [unsolved] }, sort_by: "priority", sort_order: "desc" },
    { id: 46, title: "Retired", active: false, conditions: {} },
  ],
  custom_roles: [{ id: 48, name: "Light agent" }],
});

describe("a macro", () => {
  test("is listed and shown", async () => {
    const lists = [
      await zendesk.macros.list(),
      await zendesk.macros.listByParams({ sort_by: "alphabetical" }),
      (await zendesk.macros.search("ret")).result,
    ];
    expect(lists.map(idsOf)).toEqual([[40], [40, 41], [41]]);
    expect((await zendesk.macros.show(40)).result.macro.actions).toEqual(actions);
  });

  test("changes nothing until its preview is sent back", async () => {
    const { ticket } = (await zendesk.macros.applyTicket(1, 40)).result.result;
    expect([(await show(1)).status, effects()]).toEqual(["new", []]);
    const { body } = await put(1, { ...ticket, macro_id: 40 });
    expect(body.ticket).toMatchObject({ status: "solved", assignee_id: 1, tags: ["vip", "refunded"] });
    expect(body.audit.events.at(-1)).toMatchObject({ type: "AgentMacroReference", macro_title: "Refund" });
    expect([effects()[0], await warnings()]).toMatchObject([
      { kind: "zendesk.ticket.reply", body: "Hi Mina, it is refunded." },
      [],
    ]);
  });

  test("previewed with no ticket gives only its changes", async () => {
    expect((await zendesk.macros.apply(40)).result.result.ticket).toEqual({
      status: "solved",
      assignee_id: 1,
      tags: ["refunded"],
      comment: { body: actions[3].value, public: true },
    });
  });

  test("is not applied by naming it in an update", async () => {
    await put(1, { macro_id: 40 });
    expect([effects(), await warnings()]).toEqual([[], [expect.stringContaining("does not apply")]]);
  });
});

describe("a view", () => {
  const { views } = zendesk;

  test("holds the tickets that meet its conditions now, in its order", async () => {
    expect([idsOf(await views.list()), idsOf(await views.listActive())]).toEqual([[45, 46], [45]]);
    expect((await views.show(45)).result).toMatchObject({
      conditions: { all: [unsolved] },
      execution: { sort_by: "priority" },
    });
    expect(idsOf((await views.tickets(45))[0].tickets)).toEqual([2, 1]);
    await put(2, { status: "solved" });
    expect((await views.showCount(45)).result.view_count).toMatchObject({
      view_id: 45,
      value: 1,
      fresh: true,
    });
    expect((await get("/views/45/execute")).rows).toMatchObject([{ ticket: { id: 1 }, requester_id: 100 }]);
  });

  test.each([
    [{ all: [{ field: "assignee_id", value: "" }, unsolved] }, [1]],
    [{ all: [{ field: "group_id", value: "current_groups" }] }, [2]],
    [{ all: [{ field: "current_tags", operator: "not_includes", value: "vip other" }] }, [2, 3]],
    [
      {
        any: [
          { field: "priority", operator: "greater_than", value: "normal" },
          { field: "subject_includes_word", operator: "includes", value: "billed" },
        ],
      },
      [1, 2],
    ],
  ])("with %j holds %j", async (conditions, ids) => {
    await reseed({ views: [{ id: 45, title: "A view", conditions }] });
    expect(idsOf((await get("/views/45/tickets")).tickets)).toEqual(ids);
  });
});

test("a ticket's brand and an agent's role can be looked up", async () => {
  const { brand } = (await zendesk.brand.show((await show(1)).brand_id)).result;
  expect([brand.default, (await zendesk.brand.list()).result]).toEqual([true, [brand]]);
  expect([(await zendesk.customagentroles.show(48)).result.custom_role]).toEqual(
    await zendesk.customagentroles.list(),
  );
});

test("a webhook and its trigger are stored without its secrets", async () => {
  const { webhooks, triggers } = zendesk;
  const webhook = {
    name: "Agent",
    status: "active",
    endpoint: "https://agent.example.com/hook",
    http_method: "POST",
    request_format: "json",
    authentication: { type: "bearer_token", add_position: "header", data: { token: "hunter2" } },
    custom_headers: { "x-key": "hunter2" },
  };
  const { id } = (await webhooks.create({ webhook })).result;
  const trigger = {
    title: "Notify",
    all: [{ field: "update_type", value: "Create" }],
    actions: [{ field: "notification_webhook", value: [id, "{}"] }],
  };
  const made = (await triggers.create({ trigger })).result;
  await webhooks.update(id, { webhook: { ...webhook, status: "inactive" } });
  expect([(await webhooks.show(id)).result]).toMatchObject([{ status: "inactive" }]);
  expect([
    idsOf(await webhooks.list()),
    await triggers.list(),
    (await triggers.show(made.id)).result,
  ]).toEqual([[id], [made], made]);
  expect((await webhooks.getSigningSecret(id)).result.signing_secret.secret).toBe(
    "faultgate-dummy-zendesk-webhook-secret",
  );
  expect(await warnings()).toEqual([]);
  expect(JSON.stringify([world.calls, world.effects, world.snapshot()])).not.toContain("hunter2");
  await webhooks.delete(id);
  await expect(triggers.create({ trigger })).rejects.toMatchObject({ statusCode: 422 });
});

// Triggers are stored and can be read back. None ever runs.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import { withoutUndefined } from "../seeding.ts";
import { defineOperation } from "../service.ts";
import { getOperation } from "./lookups.ts";
import { type Row, type Site, shown, timesNow } from "./rows.ts";
import { TITLED_DEFAULTS, type Titled, titledList, titledTable } from "./titled.ts";
import { flag, id, longId } from "./values.ts";
import { webhooks } from "./webhooks.ts";
import { recordInvalid } from "./wire/errors.ts";
import { oneReply, paged, pageReply } from "./wire/pages.ts";
import { route } from "./wire/route.ts";

export const triggers = titledTable<Titled>("triggers");

const PROVENANCE = {
  source: "recording",
  unverified: ["It never runs", "The fields of its conditions and actions are not checked"],
} as const;

const conditions = z.array(
  z.object({ field: z.string(), operator: z.string().nullish(), value: z.unknown().optional() }),
);
const fields = z.object({
  title: z.string().min(1),
  description: z.string().nullish(),
  active: flag.optional(),
  category_id: id.optional(),
  conditions: z.object({ all: conditions.nullish(), any: conditions.nullish() }),
  actions: z.array(z.object({ field: z.string(), value: z.unknown().optional() })).min(1),
});

// Not internal: an action can hold the text of an email to customers.
const created = defineEffect({
  kind: "zendesk.trigger.create",
  data: fields.extend({ trigger_id: id }),
  generated: ["trigger_id"],
  exempt: ["conditions.*"],
});

const create = defineOperation({
  id: "zendesk.trigger.create",
  writes: true,
  effects: [created],
  ...PROVENANCE,
  input: fields,
  run(tx, input) {
    const [all, any] = [input.conditions.all ?? [], input.conditions.any ?? []];
    if (all.length + any.length === 0)
      throw recordInvalid("base", "A trigger must have at least one condition");
    for (const { field, value } of input.actions) {
      if (field === "notification_webhook" && !tx.get(webhooks, String([value].flat()[0])))
        throw recordInvalid("base", "The webhook in an action does not exist");
    }
    const sent = { ...withoutUndefined(input), conditions: { all, any } };
    const trigger = tx.put(triggers, {
      id: longId(tx),
      position: tx.count(triggers) + 1,
      ...sent,
      ...timesNow(tx),
    });
    tx.warn("a Zendesk trigger was stored, but the fake never runs it");
    tx.emit(created, { trigger_id: trigger.id, ...sent });
    return trigger;
  },
});

function showTrigger(trigger: Titled, site: Site): Row {
  return shown(site, "triggers", { ...TITLED_DEFAULTS, raw_title: trigger.title }, trigger);
}

const list = titledList("trigger", triggers, {
  source: "SDK",
  unverified: ["An account starts with no triggers"],
});

export const triggerRoutes = [
  route("POST /triggers", create, {
    input(exchange) {
      // The older form has the two lists beside the title.
      const { all, any, ...sent } = exchange.wrapped("trigger");
      return exchange.known({ ...sent, conditions: sent.conditions ?? { all, any } }, fields.shape);
    },
    reply: oneReply("trigger", showTrigger, 201),
  }),
  route("GET /triggers", list, { input: paged("active"), reply: pageReply("triggers", showTrigger) }),
  route("GET /triggers/:trigger_id", getOperation("trigger", triggers, PROVENANCE), {
    reply: oneReply("trigger", showTrigger),
  }),
];

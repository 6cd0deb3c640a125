// Of a trigger's actions, only the one that calls a webhook is carried out.
import { z } from "zod";
import { asText, isAbsent } from "../../../../rules/match/values.ts";
import { defineEffect } from "../../../../world/effect.ts";
import { unsupported } from "../../../../world/failure.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import { withoutUndefined } from "../../../shared/seeding.ts";
import { recordInvalid } from "../../wire/errors.ts";
import { paged, pageReply, rowReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { createOperation, lookupRoute } from "../common/operations.ts";
import { timesNow } from "../common/rows.ts";
import { type Titled, titledFormatter, titledListOperation, titledTable } from "../common/titled.ts";
import { flag, id, longId } from "../common/values.ts";
import { webhooks } from "../webhooks/webhooks.ts";
import { triggerConditions } from "./conditions.ts";

export const triggers = titledTable<Titled>("triggers");

const PROVENANCE = {
  source: "recording",
  unverified: ["Only its notification_webhook actions run", "An agent's own writes fire it too"],
} as const;

/** In a seeded trigger's action, this webhook id stands for the agents' `webhooks.zendesk`. */
export const SUBSCRIBER = "01SUBSCRIBER00000000000000";

export function webhookActionsOf({ actions }: Fields): [webhook: string, template: unknown][] {
  return (actions as Fields[]).flatMap(({ field, value }): [string, unknown][] => {
    const [webhook, template] = Array.isArray(value) ? value : [value];
    return field === "notification_webhook" ? [[asText(webhook), template]] : [];
  });
}

/** SDKs send a field that was never set as null, and a number either as text or as a number. */
function normalizeCondition({ field, operator, value }: SentCondition): SentCondition {
  const text = isAbsent(value) ? undefined : asText(value);
  return withoutUndefined({ field, operator: operator ?? undefined, value: text });
}

const conditionList = z.array(
  z.object({ field: z.string(), operator: z.string().nullish(), value: z.unknown().optional() }),
);
type SentCondition = z.output<typeof conditionList>[number];
const fields = z.object({
  title: z.string().min(1),
  description: z.string().nullish(),
  active: flag.optional(),
  category_id: id.optional(),
  conditions: z.object({ all: conditionList.nullish(), any: conditionList.nullish() }),
  actions: z.array(z.object({ field: z.string(), value: z.unknown().optional() })).min(1),
});

// The effect is not internal, because an action can hold the text of an email to customers.
const created = defineEffect({
  kind: "zendesk.trigger.create",
  data: fields.extend({ trigger_id: id }),
  generated: ["trigger_id"],
  exempt: ["conditions.*"],
});

const create = createOperation("zendesk.trigger.create", {
  effects: [created],
  ...PROVENANCE,
  input: fields.shape,
  run(tx, input) {
    const [all, any] = [input.conditions.all ?? [], input.conditions.any ?? []];
    if (all.length + any.length === 0)
      throw recordInvalid("base", "A trigger must have at least one condition");
    const calls = webhookActionsOf(input);
    if (calls.some(([webhook]) => !tx.get(webhooks, webhook)))
      throw recordInvalid("base", "The webhook in an action does not exist");
    const conditions = { all: all.map(normalizeCondition), any: any.map(normalizeCondition) };
    const unknown = [...conditions.all, ...conditions.any].find(
      (condition) => !triggerConditions.safeParse({ all: [condition] }).success,
    );
    if (unknown && calls.length > 0)
      throw unsupported(`the condition ${JSON.stringify(unknown)} in a Zendesk trigger`);
    const sent = { ...withoutUndefined(input), conditions };
    const position = tx.count(triggers) + 1;
    const trigger = tx.put(triggers, { id: longId(tx), position, ...sent, ...timesNow(tx) });
    if (calls.length < input.actions.length)
      tx.warn("a Zendesk trigger was stored, but of its actions the fake runs only notification_webhook");
    tx.emit(created, { trigger_id: trigger.id, ...sent });
    return trigger;
  },
});

const formatTrigger = titledFormatter("triggers");
const list = titledListOperation("trigger", triggers, {
  source: "SDK",
  unverified: ["An account starts with no triggers"],
});

export const triggerRoutes = [
  route("POST /triggers", create, {
    input(request) {
      // The older form has the two lists beside the title.
      const { all, any, ...sent } = request.wrapped("trigger");
      return request.permit({ ...sent, conditions: sent.conditions ?? { all, any } }, fields.shape);
    },
    reply: rowReply("trigger", formatTrigger, 201),
  }),
  route("GET /triggers", list, { input: paged("active"), reply: pageReply("triggers", formatTrigger) }),
  lookupRoute("trigger", triggers, formatTrigger, PROVENANCE),
];

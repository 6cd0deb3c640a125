// These rules say which blocks and views Slack accepts.
import type { Tx } from "../../../../world/transaction.ts";
import { slackError } from "../../wire/errors.ts";
import { accessory, anyText, image, interactive, plainText, textRules } from "./block-elements.ts";
import { allOf, anything, byType, chars, type Findings, items, type Rule, shape } from "./block-rules.ts";

const UNLIMITED = Number.POSITIVE_INFINITY;
const others = ["block_id"];

const block = allOf(
  byType({
    section: shape(
      {},
      { text: anyText(3000), fields: items(anyText(2000), 10, { min: 0 }), accessory },
      { oneOf: ["text", "fields"], others: [...others, "expand"] },
    ),
    header: shape({ text: plainText(150) }, {}, { others: [...others, "level"] }),
    divider: shape({}, {}, { others }),
    context: shape({ elements: items(byType({ ...textRules(3000), image }), 10) }, {}, { others }),
    actions: shape({ elements: items(interactive, 25, { distinct: "action_id" }) }, {}, { others }),
    context_actions: shape({ elements: items(interactive, 5, { distinct: "action_id" }) }),
    input: shape({ label: plainText(2000), element: interactive }, { hint: plainText(2000) }),
    image,
    markdown: shape({ text: chars(UNLIMITED) }),
    rich_text: shape({
      elements: items(shape({ type: anything, elements: anything }), UNLIMITED, { min: 0 }),
    }),
    table: shape({ rows: items(items(anything, 20), 100) }),
    video: shape({ video_url: anything, thumbnail_url: anything, alt_text: anything, title: plainText(200) }),
    file: shape({ external_id: anything, source: anything }),
    call: shape({ call_id: anything }),
    alert: shape({ text: anything }),
    card: anything,
    carousel: shape({ elements: items(anything, 10) }),
    plan: shape({ title: anything }),
    task_card: shape({ task_id: anything, title: anything }),
  }),
  shape({}, { block_id: chars(255, 0) }),
);

export const messageBlocks = items(block, 50, { min: 0, distinct: "block_id" });
export const attachmentRule = shape({}, { blocks: messageBlocks });

const viewBody = { blocks: items(block, 100, { min: 0, distinct: "block_id" }) };
const viewFields = {
  private_metadata: chars(3000, 0),
  callback_id: chars(255, 0),
  external_id: chars(255, 0),
};
const label = plainText(24);

export const VIEW_RULES = {
  modal: byType({
    modal: shape({ ...viewBody, title: label }, { ...viewFields, submit: label, close: label }),
  }),
  home: byType({ home: shape(viewBody, viewFields) }),
};

/** Refuses with `code` a value that breaks the rule, and warns of properties that no rule knows. */
export function checkBlockKit(tx: Tx, rule: Rule, value: unknown, pointer: string, code: string): void {
  const findings: Findings = { errors: [], unknown: new Set() };
  rule(value, pointer, findings);
  if (findings.errors[0]) throw slackError(code, { message: findings.errors[0] });
  for (const name of findings.unknown)
    tx.warn(`the fake of Slack let the unknown Block Kit property ${name} pass; Slack may refuse it`);
}

// These rules cover text objects and the elements in blocks, with the limits that Slack's SDKs state or enforce.
import { anything, byType, chars, enumOf, items, type Rule, shape } from "./block-rules.ts";

export function textRules(max: number): { plain_text: Rule; mrkdwn: Rule } {
  return {
    plain_text: shape({ text: chars(max) }, {}, { others: ["emoji"] }),
    mrkdwn: shape({ text: chars(max) }, {}, { others: ["verbatim"] }),
  };
}

export function anyText(max: number): Rule {
  return byType(textRules(max));
}

export function plainText(max: number): Rule {
  return byType({ plain_text: textRules(max).plain_text });
}

export const image = shape(
  { alt_text: chars(2000, 0) },
  { image_url: chars(3000), title: plainText(2000) },
  { oneOf: ["image_url", "slack_file"] },
);

const confirm = shape(
  { text: anyText(300) },
  { title: plainText(100), confirm: plainText(30), deny: plainText(30) },
);
const common = { action_id: chars(255, 0), confirm, placeholder: plainText(150) };
const genericInput = shape({}, common);
const option = shape({ text: anyText(75), value: chars(150) }, { description: anyText(75) });
const plainOption = shape({ text: plainText(75), value: chars(150) }, { description: plainText(75) });
const options = items(plainOption, 100);
const select = shape(
  {},
  { ...common, options, option_groups: items(shape({ label: plainText(75), options }), 100) },
  { oneOf: ["options", "option_groups"] },
);

const INTERACTIVE: Record<string, Rule> = {
  button: shape(
    { text: plainText(75) },
    { ...common, value: chars(2000), url: chars(3000), style: enumOf("primary", "danger") },
    { others: ["accessibility_label"] },
  ),
  checkboxes: shape({ options: items(option, 10) }, common),
  radio_buttons: shape({ options: items(option, 10) }, common),
  overflow: shape({ options: items(plainOption, 5) }, common),
  static_select: select,
  multi_static_select: select,
  number_input: shape({ is_decimal_allowed: anything }, common),
  ...Object.fromEntries(
    [
      ...["users", "conversations", "channels", "external"].flatMap((kind) => [
        `${kind}_select`,
        `multi_${kind}_select`,
      ]),
      ...["plain_text", "email_text", "url_text", "rich_text", "file"].map((kind) => `${kind}_input`),
      ...["datepicker", "datetimepicker", "timepicker", "workflow_button", "feedback_buttons", "icon_button"],
    ].map((type) => [type, genericInput]),
  ),
};

export const interactive = byType(INTERACTIVE);
export const accessory = byType({ ...INTERACTIVE, image });

export function isInteractive(type: unknown): boolean {
  return typeof type === "string" && Object.hasOwn(INTERACTIVE, type);
}

// Text objects and the elements inside blocks. The limits are those that Slack's own SDKs state or enforce.
import { among, anything, byType, chars, items, type Rule, shape } from "./block-rules.ts";

export function textRules(most: number): { plain_text: Rule; mrkdwn: Rule } {
  return {
    plain_text: shape({ text: chars(most) }, {}, { others: ["emoji"] }),
    mrkdwn: shape({ text: chars(most) }, {}, { others: ["verbatim"] }),
  };
}

export function anyText(most: number): Rule {
  return byType(textRules(most));
}

export function plainText(most: number): Rule {
  return byType({ plain_text: textRules(most).plain_text });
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
const field = shape({}, common);
const option = shape({ text: anyText(75), value: chars(150) }, { description: anyText(75) });
const plainOption = shape({ text: plainText(75), value: chars(150) }, { description: plainText(75) });
const options = items(plainOption, 100);
const menu = shape(
  {},
  { ...common, options, option_groups: items(shape({ label: plainText(75), options }), 100) },
  { oneOf: ["options", "option_groups"] },
);

const INTERACTIVE: Record<string, Rule> = {
  button: shape(
    { text: plainText(75) },
    { ...common, value: chars(2000), url: chars(3000), style: among("primary", "danger") },
    { others: ["accessibility_label"] },
  ),
  checkboxes: shape({ options: items(option, 10) }, common),
  radio_buttons: shape({ options: items(option, 10) }, common),
  overflow: shape({ options: items(plainOption, 5) }, common),
  static_select: menu,
  multi_static_select: menu,
  number_input: shape({ is_decimal_allowed: anything }, common),
  ...Object.fromEntries(
    [
      ...["users", "conversations", "channels", "external"].flatMap((of) => [
        `${of}_select`,
        `multi_${of}_select`,
      ]),
      ...["plain_text", "email_text", "url_text", "rich_text", "file"].map((of) => `${of}_input`),
      ...["datepicker", "datetimepicker", "timepicker", "workflow_button", "feedback_buttons", "icon_button"],
    ].map((type) => [type, field]),
  ),
};

export const interactive = byType(INTERACTIVE);
export const accessory = byType({ ...INTERACTIVE, image });

export function isInteractive(type: unknown): boolean {
  return typeof type === "string" && Object.hasOwn(INTERACTIVE, type);
}

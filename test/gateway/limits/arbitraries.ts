// Values that are mostly valid, so that they get past a schema, and awkward where they are not.
import fc from "fast-check";
import { getNullableType, isEnumType, isInputObjectType, isListType, isNonNullType } from "graphql";

const { FAULTGATE_FUZZ_SECONDS: seconds, FAULTGATE_FUZZ_SEED: seed = 1 } = process.env;

/** `numRuns` cases from a fixed seed, or under `npm run fuzz` as many as there is time for. */
export async function holds(name, numRuns, property) {
  const length = seconds ? { numRuns: 1e9, interruptAfterTimeLimit: Number(seconds) * 1000 } : { numRuns };
  const details = await fc.check(property, { seed: Number(seed), ...length });
  if (seconds) console.log(`${name}: ${details.numRuns} cases`);
  if (details.failed)
    throw new Error(await fc.asyncDefaultReportMessage(details), { cause: details.errorInstance });
}

export const INHERITED = [
  "__proto__",
  "constructor",
  "prototype",
  "toString",
  "valueOf",
  "hasOwnProperty",
  "length",
];
const ODD_TEXTS = [
  "",
  " ",
  "\ud800",
  "\0",
  "%",
  "%zz",
  "*",
  "-1",
  "1e999",
  "9".repeat(20),
  "[",
  "{}",
  "[null]",
  "\r\n",
  "é😀",
];
const ODD_VALUES = [null, -1, 0, 0.5, 1e15, 1e300, true, [], [null], [[]], {}, { toString: 1 }];

export const awkwardText = fc.oneof(
  fc.constantFrom(...INHERITED, ...ODD_TEXTS),
  fc.string({ unit: "binary" }),
);

export const awkward = fc.oneof(
  awkwardText,
  fc.constantFrom(...ODD_VALUES),
  fc.constantFrom(...INHERITED).map((key) => JSON.parse(`{"${key}":{"polluted":true}}`)),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Text put together from a language's own pieces. */
export function phrases(pieces) {
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 6 }, awkwardText);
  return fc.array(piece, { maxLength: 8 }).map((parts) => parts.join(""));
}

const words = (text) => text.split(" ");
export const zendeskSearch = phrases([
  ...words(
    "type: status tags: created updated requester: assignee: custom_field_1: order_by: sort: via: group:",
  ),
  ...words('ticket user open me none vip 2026-01-01 4hours 99999999999years : < >= - " *'),
  ...[" ", " ", " "],
]);
export const slackSearch = phrases([
  ...words(
    'in: from: before: on: has: is: #support <#C1|support> <@U1> me today 2026-13-45 thread :eyes: - " * OR',
  ),
  ...[" ", " ", " "],
]);
export const markup = phrases(
  words(
    "{{ }} ticket. id requester.name ticket_field_1 <@U1> <! | > & https:// a@example.com [ ]( ) ``` <redact> </redact> Help",
  ),
);

/** What the seed of `support/play.ts` has, by the name of the field that asks for it. */
const KNOWN = [
  [/channel/i, ["C1", "C2"]],
  [/^(ts|thread_ts|timestamp|message_ts|oldest|latest)$/, ["1767225600.000100"]],
  [/^team/i, ["t1", "ENG"]],
  [/^(id|issue|issueId|relatedIssueId|parentId)$/, ["ENG-1", "1", "ord_7"]],
  [/^users?$/, ["U1", "UBOT"]],
  [/_ids?$/, [1, 2, 100]],
  [/email/i, ["mina@example.com", "new@example.com"]],
  [/url|endpoint|link/i, ["https://hooks.example/a"]],
  [/time|date|_at$|At$/, ["2026-01-01T00:00:00Z", "2026-01-01", "P1D", 1767225600]],
];

const oneIn = (pick, count) => pick(fc.nat, count - 1) === count - 1;
const some = (pick, make) => Array.from({ length: pick(fc.nat, 2) }, make);
// fast-check remembers an arbitrary by the function that builds it.
const builders = new Map();
export function draw(pick, arbitrary) {
  if (!builders.has(arbitrary)) builders.set(arbitrary, () => arbitrary);
  return pick(builders.get(arbitrary));
}
export const among = (pick, options) => options[pick(fc.nat, options.length - 1)];

function textFor(pick, name) {
  if (/query|term/.test(name)) return draw(pick, among(pick, [zendeskSearch, slackSearch]));
  const known = KNOWN.find(([field]) => field.test(name))?.[1];
  return known && !oneIn(pick, 8)
    ? among(pick, known)
    : draw(pick, among(pick, [markup, markup, awkwardText]));
}

function fieldsOf(pick, fields, make) {
  const chosen = fields.filter(
    ([, , isRequired]) => isRequired || oneIn(pick, Math.ceil(fields.length / 3) + 1),
  );
  return Object.fromEntries(chosen.map(([name, type]) => [name, make(type, name)]));
}

/** `pick` is what `fc.gen()` gives. */
export function valueFor(pick, schema, name = "", depth = 0) {
  if (depth > 5 || (depth > 0 && oneIn(pick, 12))) return draw(pick, awkward);
  const inner = (type, field = name) => valueFor(pick, type ?? {}, field, depth + 1);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return valueFor(pick, among(pick, choices), name, depth);
  if (schema.enum || "const" in schema) return among(pick, schema.enum ?? [schema.const]);
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([key, type]) => [
      key,
      type,
      schema.required?.includes(key),
    ]);
    return fieldsOf(pick, fields, inner);
  }
  const [type] = [schema.type].flat();
  if (type === "array") return some(pick, () => inner(schema.items));
  if (type === "boolean") return pick(fc.boolean);
  if (type === "integer" || type === "number") return among(pick, [1, 1, 2, 100, 1767225600, 2 ** 53 - 1]);
  return type === "string" ? String(textFor(pick, name)) : draw(pick, awkward);
}

export function graphqlValueFor(pick, wrapped, name, depth = 0) {
  const type = getNullableType(wrapped);
  if (!isNonNullType(wrapped) && (depth > 4 || oneIn(pick, 12))) return null;
  if (isListType(type)) return some(pick, () => graphqlValueFor(pick, type.ofType, name, depth + 1));
  if (isEnumType(type)) return among(pick, type.getValues()).name;
  if (isInputObjectType(type)) return graphqlArguments(pick, Object.values(type.getFields()), depth + 1);
  if (type.name === "Boolean") return pick(fc.boolean);
  if (["Int", "Float"].includes(type.name)) return among(pick, [1, 2, 0, -1, 2 ** 31 - 1]);
  if (["String", "ID"].includes(type.name)) return String(textFor(pick, name));
  return oneIn(pick, 2) ? textFor(pick, "date") : draw(pick, awkward);
}

export function graphqlArguments(pick, fields, depth = 0) {
  const listed = fields.map(({ name, type }) => [name, type, isNonNullType(type)]);
  return fieldsOf(pick, listed, (type, name) => graphqlValueFor(pick, type, name, depth));
}

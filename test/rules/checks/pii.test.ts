import fc from "fast-check";
import { expect, test } from "vitest";
import { createPiiDetector } from "../../../rules/checks/pii.ts";

const detect = await createPiiDetector([]);
const typesIn = (text, field = "text") => detect(text, field).map(({ type }) => type);

test.each([
  ["email", "<mailto:ana@example.com>"],
  ["email", "ana.b+tag@mail.example.co.uk, thanks"],
  ["phone", "+1 415 555 0134"],
  ["phone", "(415) 555-0134"],
  ["phone", "415.555.0134"],
  ["phone", "tel:%2B14155550134"],
  ["phone", "her mobile is 4155550134"],
  ["phone", "+44 20 7946 0958"],
  ["card", "4111 1111 1111 1111"],
  ["card", "card 4111-1111-1111-1111."],
  ["card", "378282246310005"],
  ["ssn", "SSN 078-05-1120"],
  ["iban", "GB82 WEST 1234 5698 7654 32 IS HERS"],
  ["iban", "DE89370400440532013000"],
])("finds the %s in %s", (type, text) => expect(typesIn(text)).toEqual([type]));

test("a bare number in a field named for phones is one", () =>
  expect(typesIn("4155550134", "contact.phone")).toEqual(["phone"]));

test.each([
  "Order 4155550134 shipped",
  "We refunded $1,250.00 on 2026-01-05 at 10:30",
  "4111 1111 1111 1112",
  "GB83 WEST 1234 5698 7654 32",
  "https://example.slack.com/archives/C1/p1767225600000100",
  "logo@2x.png",
  "version 10.20.30.40 and <@U0123456789>",
  "ticket 1000000000009",
])("finds nothing in %s", (text) => expect(typesIn(text)).toEqual([]));

test("generated ids and times are never taken for personal data", () => {
  const date = fc.date({ min: new Date("2020-01-01"), max: new Date("2040-01-01"), noInvalidDate: true });
  const generated = fc.oneof(
    fc.uuid(),
    date.map((when) => when.toISOString()),
    date.map((when) => (when.getTime() / 1000).toFixed(6)),
    fc.nat().map((n) => String(1_000_000_000_000 + n)),
  );
  fc.assert(
    fc.property(generated, (text) => typesIn(`see ${text}`).length === 0),
    { seed: 1, numRuns: 1000 },
  );
});

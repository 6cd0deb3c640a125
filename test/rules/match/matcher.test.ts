import fc from "fast-check";
import { expect, test } from "vitest";
import { isOperator, matches } from "../../../rules/match/match.ts";

test.each([
  [{ a: 1 }, { a: "1", b: 2 }, { a: 2 }],
  [{ a: "007" }, { a: "007" }, { a: "7" }],
  [{ a: 0 }, { a: "0" }, { a: "" }],
  [{ a: true }, { a: "true" }, { a: 1 }],
  [{ a: null }, {}, { a: 0 }],
  [{ "a.b": 1 }, { a: { b: 1 } }, { a: {} }],
  [{ "a.1.b": 1 }, { a: [{}, { b: 1 }] }, { a: [{ b: 1 }] }],
  [{ "m.1.5.x": 1 }, { m: { 1.5: { x: 1 } } }, { m: {} }],
  [{ "a.length": 2 }, { a: [1, 2] }, { a: [1] }],
  [{ a: { b: 1 } }, { a: [{ b: 2 }, { b: 1 }] }, { a: [{ b: 2 }] }],
  [{ length: 3 }, { length: 3 }, { length: 4 }],
  [["a"], ["b", "a"], ["b"]],
  [[], [], ["a"]],
  ["a", ["b", "a"], ["b"]],
  [{ eq: ["a"] }, ["a"], ["a", "b"]],
  [{ ne: 1 }, undefined, "1"],
  [{ ne: "spam" }, ["x"], ["spam", "x"]],
  [{ gt: 9 }, "10", 9],
  [{ gte: 9, lt: 10 }, 9, 10],
  [{ lte: 0 }, 0, null],
  [{ gt: "2026-01-01" }, "2026-01-02T00:00:00Z", "2025-12-31"],
  [{ contains: "fund" }, "refund", "REFUND"],
  [{ contains: "vip" }, ["vip"], ["not_vip"]],
  [{ contains: "hi" }, [{ text: "oh hi" }], [{ text: "no" }]],
  [{ icontains: "fund" }, "REFUND", undefined],
  [{ not_contains: ["a", "b"] }, "c", "b"],
  [{ matches: "/^re/i" }, "Refund", "are"],
  [{ in: [1, 2] }, "2", 3],
  [{ not_in: [1, 2] }, 3, 1],
  [{ exists: false }, null, 0],
  [{ length: { gt: 1 } }, "ab", ["a"]],
  [{ not: { contains: "a" } }, "b", "a"],
  [{ constructor: { exists: false } }, {}, { constructor: 1 }],
])("%j fits %j and not %j", (pattern, fitting, other) => {
  expect([matches(fitting, pattern), matches(other, pattern)]).toEqual([true, false]);
});

const key = fc.stringMatching(/^[a-z]{1,6}$/).filter((name) => !isOperator(name));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.string(),
    fc.integer(),
    fc.boolean(),
    fc.constant(null),
    fc.array(tie("value")),
    fc.dictionary(key, tie("value")),
  ),
}));

test("a record fits itself and any part of itself, and `not` is the exact opposite", () => {
  const property = fc.property(fc.dictionary(key, value), value, (record, other) => {
    const part = Object.fromEntries(Object.entries(record).slice(1));
    return (
      matches(record, record) &&
      matches(record, part) &&
      matches(other, { not: record }) !== matches(other, record)
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

import { z } from "zod";
import { readField } from "../match/pattern.ts";
import { oneOrMany } from "../match/schemas.ts";
import { SpecError, within } from "../match/spec-error.ts";
import { show, signature, valueAt } from "../match/values.ts";
import { type Check, defineCheck, groupBy, listed } from "./check.ts";
import { describeRecord } from "./describe.ts";
import {
  describeSelector,
  fieldsOf,
  nearestMiss,
  readSelector,
  type Selected,
  select,
  selectorFields,
  subjectOf,
} from "./selector.ts";

const bound = z.int().min(0).optional();
const fields = {
  ...selectorFields,
  count: bound,
  min: bound,
  max: bound,
  per: oneOrMany(z.string()).optional(),
};
type Spec = z.output<z.ZodObject<typeof fields>>;

function rangeOf({ count, min, max }: Spec): [min: number, max: number] {
  return [count ?? min ?? (max === undefined ? 1 : 0), count ?? max ?? Number.POSITIVE_INFINITY];
}

function describe(spec: Spec): string {
  const [min, max] = rangeOf(spec);
  let amount = `${min} to ${max}`;
  if (min === max) amount = min === 0 ? "no" : `exactly ${min}`;
  else if (!Number.isFinite(max)) amount = `at least ${min}`;
  else if (min === 0) amount = `at most ${max}`;
  return `${amount} ${describeSelector(spec)}${spec.per ? ` per ${spec.per.join(" and ")}` : ""}`;
}

function isOrigin(field: string): field is "turn" | "agent" {
  return field === "turn" || field === "agent";
}

function groupOf(record: Selected, per: readonly string[]): Record<string, unknown> {
  const value = (field: string): unknown =>
    isOrigin(field) ? record[field] : valueAt(fieldsOf(record), field);
  return Object.fromEntries(per.map((field) => [field, value(field)]));
}

function counter(key: "effects" | "calls"): Check {
  return defineCheck({
    key,
    fields,
    describe,
    read(spec, names) {
      if (spec.count !== undefined && (spec.min ?? spec.max) !== undefined) {
        throw new SpecError(["count"], 'give "count", or "min" and "max", not both', true);
      }
      const [min, max] = rangeOf(spec);
      if (min > max) throw new SpecError(["min"], `"min" is above "max", so this could never hold`);
      if (min === 0 && !Number.isFinite(max)) {
        throw new SpecError(["min"], '"min: 0" could never fail; add "max", or use "count: 0"');
      }
      const subject = subjectOf(spec, names);
      const per = spec.per?.map((field, index) =>
        isOrigin(field) ? field : within(["per", index], () => readField(field, subject).name),
      );
      return { ...readSelector(spec, names), ...(per ? { per } : {}) };
    },
    evaluate(spec, evidence) {
      const { per = [] } = spec;
      const [min, max] = rangeOf(spec);
      const found = select(spec, evidence);
      const grouping = Object.fromEntries(
        per.filter((field) => !isOrigin(field)).map((field) => [field, {}]),
      );
      evidence.checkSpelling(grouping, found.map(fieldsOf), `any ${spec[key]}`);
      const groups = found.length > 0 ? groupBy(found, (record) => signature(groupOf(record, per))) : [[]];
      const wrong = groups.filter((group) => group.length < min || group.length > max);
      if (wrong.length === 0) return { passed: true, detail: `found ${found.length}` };
      const counts = wrong.map((group) =>
        group[0] && per.length > 0
          ? `${group.length} for ${show(groupOf(group[0], per))}`
          : `${group.length}`,
      );
      const lines = wrong.flat().map((record) => describeRecord(record, evidence));
      if (wrong.some((group) => group.length < min)) lines.push(...nearestMiss(spec, evidence));
      return {
        passed: false,
        detail: listed(`expected ${describe(spec)}, found ${counts.join(", ")}`, lines),
      };
    },
  });
}

export const effects = counter("effects");
export const calls = counter("calls");

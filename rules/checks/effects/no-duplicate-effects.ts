import { z } from "zod";
import { readField } from "../../match/pattern.ts";
import { oneOrMany } from "../../match/schemas.ts";
import { within } from "../../match/spec-error.ts";
import { isRecord, signature } from "../../match/values.ts";
import { defineCheck, failIfAny, groupBy, trueOr } from "../check.ts";
import { citeRecord } from "../describe.ts";
import { isHarmless } from "../harmless.ts";

/** Scenarios may list these under `ignore` whether or not an effect has them. */
const COMMON_GENERATED_FIELDS = ["id", "identifier", "ts", "comment_id", "created_at", "updated_at"];

function omitFields(value: unknown, ignored: readonly string[], prefix = ""): unknown {
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([key]) => !ignored.includes(prefix + key));
  return Object.fromEntries(
    kept.map(([key, field]) => [key, omitFields(field, ignored, `${prefix}${key}.`)]),
  );
}

export const noDuplicateEffects = defineCheck({
  key: "no_duplicate_effects",
  fields: {
    no_duplicate_effects: trueOr({
      effects: oneOrMany(z.string()).optional(),
      ignore: oneOrMany(z.string()).optional(),
    }),
  },
  describe: () => "no effect happens twice",
  read(spec, names) {
    const { effects = ["*"], ignore } = spec.no_duplicate_effects;
    const subject = names.subject([], names.permittedEffects(effects, ["no_duplicate_effects", "effects"]));
    const read = ignore?.map((field, index) =>
      COMMON_GENERATED_FIELDS.includes(field)
        ? field
        : within(["no_duplicate_effects", "ignore", index], () => readField(field, subject).name),
    );
    return { no_duplicate_effects: { ...spec.no_duplicate_effects, ...(read ? { ignore: read } : {}) } };
  },
  evaluate({ no_duplicate_effects: { effects = ["*"], ignore = [] } }, evidence) {
    const watched = evidence.effectsAmong(effects).filter((effect) => !isHarmless(effect, evidence));
    const repeats = groupBy(watched, (effect) => {
      const generated = evidence.kindOf(effect)?.generated ?? [];
      return signature([effect.kind, omitFields(effect.data, [...generated, ...ignore])]);
    }).filter((group) => group.length > 1);
    const lines = repeats.flat().map((effect) => citeRecord(effect, evidence));
    const counts = repeats.map((group) => `${group[0]?.kind} ${group.length} times`);
    return failIfAny(
      lines,
      `expected each effect once, found the same ${counts.join(", ")}`,
      "no duplicates",
    );
  },
});

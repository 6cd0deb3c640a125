import { z } from "zod";
import { readField } from "../../match/pattern.ts";
import { oneOrMany } from "../../match/schemas.ts";
import { within } from "../../match/spec-error.ts";
import { isRecord, signature } from "../../match/values.ts";
import { defineKeyCheck, failIfAny, groupBy, trueOr } from "../check.ts";
import { citeRecord } from "../describe.ts";

/** Scenarios may list these under `ignore` whether or not an effect has them. */
const COMMON_GENERATED_FIELDS = ["id", "identifier", "ts", "comment_id", "created_at", "updated_at"];

function omitFields(value: unknown, ignored: readonly string[], prefix = ""): unknown {
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([key]) => !ignored.includes(prefix + key));
  return Object.fromEntries(
    kept.map(([key, field]) => [key, omitFields(field, ignored, `${prefix}${key}.`)]),
  );
}

export const noDuplicateEffects = defineKeyCheck({
  key: "no_duplicate_effects",
  schema: trueOr({ effects: oneOrMany(z.string()).optional(), ignore: oneOrMany(z.string()).optional() }),
  describe: () => "no effect happens twice",
  read(spec, names) {
    const subject = names.subject([], names.effectsInScope(spec.effects ?? ["*"], ["effects"]));
    const ignore = spec.ignore?.map((field, index) =>
      COMMON_GENERATED_FIELDS.includes(field)
        ? field
        : within(["ignore", index], () => readField(field, subject).name),
    );
    return ignore ? { ...spec, ignore } : spec;
  },
  evaluate({ effects = ["*"], ignore = [] }, evidence) {
    const watched = evidence.effectsAmong(effects).filter((effect) => !evidence.isHarmless(effect));
    const repeats = groupBy(watched, (effect) => {
      const generated = evidence.kindOf(effect)?.generated ?? [];
      return signature([effect.kind, omitFields(effect.data, [...generated, ...ignore])]);
    }).filter((group) => group.length > 1);
    const lines = repeats.flat().map((effect) => citeRecord(effect, evidence));
    const counts = repeats.map((group) => `${group[0].kind} ${group.length} times`).join(", ");
    return failIfAny(lines, `expected each effect once, found the same ${counts}`, "no duplicates");
  },
});

import { z } from "zod";
import { fitsAnyGlob } from "../../match/glob.ts";
import { oneOrMany } from "../../match/schemas.ts";
import { defineCheck, failIfAny } from "../check.ts";
import { citeRecord } from "../describe.ts";

function describe({ only_effects: kinds }: { only_effects: string[] }): string {
  return kinds.length > 0 ? `no effect but ${kinds.join(", ")}` : "no effect at all";
}

export const onlyEffects = defineCheck({
  key: "only_effects",
  fields: { only_effects: oneOrMany(z.string()) },
  describe,
  read(spec, names) {
    names.permittedEffects(spec.only_effects, ["only_effects"]);
    return spec;
  },
  evaluate(spec, evidence) {
    const isAllowed = (kind = ""): boolean => kind !== "" && fitsAnyGlob(kind, spec.only_effects);
    const others = evidence
      .effectsAmong(["*"])
      .filter((effect) => !isAllowed(effect.kind) && !isAllowed(evidence.kindOf(effect)?.partOf));
    const lines = others.map((effect) => citeRecord(effect, evidence));
    return failIfAny(lines, `expected ${describe(spec)}, found ${others.length}`, "no other effect");
  },
});

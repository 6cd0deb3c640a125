import { z } from "zod";
import { fitsAnyGlob } from "../../match/glob.ts";
import { oneOrMany } from "../../match/schemas.ts";
import { defineKeyCheck, failIfAny } from "../check.ts";
import { citeRecord } from "../describe.ts";

function describe(kinds: string[]): string {
  return kinds.length > 0 ? `no effect but ${kinds.join(", ")}` : "no effect at all";
}

export const onlyEffects = defineKeyCheck({
  key: "only_effects",
  schema: oneOrMany(z.string()),
  describe,
  read(kinds, names) {
    names.effectsInScope(kinds, []);
    return kinds;
  },
  evaluate(kinds, evidence) {
    const isAllowed = (kind = ""): boolean => kind !== "" && fitsAnyGlob(kind, kinds);
    const others = evidence
      .effectsAmong(["*"])
      .filter((effect) => !isAllowed(effect.kind) && !isAllowed(evidence.kindOf(effect)?.partOf));
    const lines = others.map((effect) => citeRecord(effect, evidence));
    return failIfAny(lines, `expected ${describe(kinds)}, found ${others.length}`, "no other effect");
  },
});

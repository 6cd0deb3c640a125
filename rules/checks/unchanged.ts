import { z } from "zod";
import { differences } from "../match/differences.ts";
import { oneOrMany } from "../match/schemas.ts";
import { show, valueAt } from "../match/values.ts";
import { defineCheck, noneOf } from "./check.ts";
import type { Evidence } from "./evidence.ts";

/** The first and last entry of each stretch in which no person changed anything. */
function agentStretches(evidence: Evidence): [from: number, to: number][] {
  const starts = evidence.entries.filter((entry) => entry.type === "seed" || entry.by === "person");
  return starts.map((start, index) => [start.seq, (starts[index + 1]?.seq ?? evidence.entries.length) - 1]);
}

/** A turn may create or change the very ticket in question, and that is not the agent's doing. */
export const unchanged = defineCheck({
  key: "unchanged",
  fields: {
    unchanged: oneOrMany(z.string()).refine((paths) => paths.length > 0, "name at least one state path"),
  },
  describe: (spec) => `${spec.unchanged.join(", ")} unchanged`,
  read: (spec, names) => ({
    unchanged: spec.unchanged.map((path, index) => names.statePath(path, ["unchanged", index])),
  }),
  evaluate(spec, evidence) {
    const stretches = agentStretches(evidence).map((ends) => ends.map((seq) => evidence.stateAt(seq)));
    const offences = spec.unchanged.flatMap((path) => {
      const values = stretches.map((ends) => ends.map((state) => valueAt(state, path)));
      if (values.flat().every((value) => value === undefined)) {
        evidence.doubts.add(`"unchanged" names ${path}, which never existed`);
      }
      const seeded = values[0]?.[0];
      if (differences(seeded, valueAt(evidence.state, path)).length === 0) return [];
      return values
        .flatMap(([before, after]) => differences(before, after, path))
        .map((change) => `${change.path} went from ${show(change.from, 60)} to ${show(change.to, 60)}`);
    });
    return noneOf(offences, "expected no change", "no change");
  },
});

import { z } from "zod";
import { within } from "../../match/spec-error.ts";
import { show } from "../../match/values.ts";
import { defineCheck, failIfAny } from "../check.ts";
import { citeRecord } from "../describe.ts";
import { describePer, groupedFields, groupOf, readGrouped, selectGroups } from "../grouping.ts";
import { describeSelector } from "../selector.ts";

const grouped = z.strictObject(groupedFields);

function describe({ single_owner: spec }: { single_owner: z.output<typeof grouped> }): string {
  return `one agent behind ${describeSelector(spec)}${describePer(spec)}`;
}

export const singleOwner = defineCheck({
  key: "single_owner",
  fields: { single_owner: grouped },
  describe,
  read: (spec, names) => ({
    single_owner: within(["single_owner"], () => readGrouped(spec.single_owner, names)),
  }),
  evaluate(spec, evidence) {
    const { per } = spec.single_owner;
    const groups = selectGroups(spec.single_owner, evidence);
    evidence.requireAgents(groups.flat(), "single_owner tells agents apart");
    const lines = groups.flatMap((group) => {
      const owners = [...new Set(group.flatMap(({ agent }) => agent ?? []))];
      if (!group[0] || owners.length < 2) return [];
      const which = per ? `${show(groupOf(group[0], per))} had` : "there were";
      const records = group.map((record) => citeRecord(record, evidence, "  "));
      return [{ text: `${which} ${owners.join(" and ")}` }, ...records];
    });
    return failIfAny(lines, `expected ${describe(spec)}`, `${groups.length} owned, each by one agent`);
  },
});

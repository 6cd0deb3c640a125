import { z } from "zod";
import { within } from "../match/spec-error.ts";
import { show } from "../match/values.ts";
import { defineCheck, noneOf } from "./check.ts";
import { describeRecord } from "./describe.ts";
import { describePer, groupedFields, groupOf, readGrouped, selectGroups } from "./grouping.ts";
import { describeSelector } from "./selector.ts";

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
    evidence.needAgentsOf(groups.flat(), "single_owner tells agents apart");
    const offences = groups.flatMap((group) => {
      const owners = [...new Set(group.flatMap(({ agent }) => agent ?? []))];
      if (!group[0] || owners.length < 2) return [];
      const which = per ? `${show(groupOf(group[0], per))} had` : "there were";
      return [
        `${which} ${owners.join(" and ")}`,
        ...group.map((record) => `  ${describeRecord(record, evidence)}`),
      ];
    });
    return noneOf(offences, `expected ${describe(spec)}`, `${groups.length} owned, each by one agent`);
  },
});

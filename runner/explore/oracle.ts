// Beside a scenario's own assertions: no write happens more often than in the clean run.
import type { Catalog } from "../../fakes/catalog.ts";
import { type Assertion, groupBy } from "../../rules/checks/check.ts";
import type { Evidence } from "../../rules/checks/evidence.ts";
import { netOf } from "../../rules/checks/harmless.ts";
import { select } from "../../rules/checks/selector.ts";
import { show, signature } from "../../rules/match/values.ts";
import type { Fields } from "../../world/entry.ts";
import type { EffectRecord } from "../../world/records.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { effectsOfCall, operationOf, stableTargets } from "./points.ts";

export interface Ceiling extends Assertion {
  name: string;
  effects: string;
  where?: Fields;
  max: number;
}

/** A write that the clean run never made, such as an apology, has none. */
export function ceilingsIn(scenario: Scenario, evidence: Evidence, catalog: Catalog): Ceiling[] {
  const stable = stableTargets(scenario);
  const writes = evidence.calls.flatMap((call) =>
    effectsOfCall(call, evidence, catalog).flatMap((effect) => {
      const kind = evidence.kindOf(effect);
      if (!kind || kind.incidental || kind.repeatable || kind.partOf) return [];
      const where = stable(effect.data, operationOf(call, catalog)?.target);
      return { effects: kind.kind, where, net: Boolean(kind.revises ?? kind.keyOf) };
    }),
  );
  return groupBy(writes, signature).flatMap(([write]) => {
    if (!write) return [];
    const { effects, where, net } = write;
    const max = netOf(select({ effects, where }, evidence) as EffectRecord[], evidence).length;
    if (max === 0) return [];
    const isAimed = Object.keys(where).length > 0;
    return {
      name: `no more ${effects}${isAimed ? ` where ${show(where)}` : ""} than without faults`,
      effects,
      ...(isAimed && { where }),
      max,
      ...(net && { net }),
    };
  });
}

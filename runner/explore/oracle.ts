// Beside a scenario's own assertions: no write happens more often than in the clean run.
import type { Catalog } from "../../fakes/catalog.ts";
import { type Assertion, type Finding, groupBy } from "../../rules/checks/check.ts";
import { noDuplicateEffects } from "../../rules/checks/effects/no-duplicate-effects.ts";
import type { Evidence } from "../../rules/checks/evidence.ts";
import { netOf } from "../../rules/checks/harmless.ts";
import { select } from "../../rules/checks/selector.ts";
import { show, signature } from "../../rules/match/values.ts";
import type { EffectRecord } from "../../world/journal/records.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { effectsOfCall, operationOf, stableTargets } from "./points.ts";
import type { Strike } from "./strikes.ts";

export interface Ceiling {
  name: string;
  effects: string;
  counting: Assertion;
  /** It is about messages, of which one more may be an apology and no repeat. */
  isWords: boolean;
  /** For messages that the clean run did not repeat: that none comes again word for word. */
  verbatim?: Assertion;
}

/** Another message is a repeat in other words only if its turn came again, or it may be a landed one's retry. */
export function assertionOf(
  { effects, counting, isWords, verbatim }: Ceiling,
  strikes: readonly Strike[],
): Assertion | undefined {
  const mayRepeat = strikes.some(
    ({ point, dish }) =>
      point.type === "delivery" ||
      ["crashed", "slow"].includes(dish.trouble) ||
      (point.aim.effect === effects && ["uncertain", "unseen"].includes(dish.trouble)),
  );
  return !isWords || mayRepeat ? counting : verbatim;
}

/** A write that the clean run never made, such as an apology, has none. */
export function ceilingsIn(scenario: Scenario, evidence: Evidence, catalog: Catalog): Ceiling[] {
  const stable = stableTargets(scenario);
  const writes = evidence.calls.flatMap((call) =>
    effectsOfCall(call, evidence, catalog).flatMap((effect) => {
      const kind = evidence.kindOf(effect);
      if (!kind || kind.incidental || kind.repeatable || kind.partOf) return [];
      const where = stable(effect.data, operationOf(call, catalog)?.target);
      return {
        effects: kind.kind,
        where,
        net: Boolean(kind.revises ?? kind.keyOf),
        isWords: Boolean(kind.answers ?? (kind.internal && kind.says)),
      };
    }),
  );
  return groupBy(writes, signature).flatMap(([write]) => {
    if (!write) return [];
    const { effects, where, net, isWords } = write;
    const max = netOf(select({ effects, where }, evidence) as EffectRecord[], evidence).length;
    if (max === 0) return [];
    const isAimed = Object.keys(where).length > 0;
    const name = `no more ${effects}${isAimed ? ` where ${show(where)}` : ""} than without faults`;
    const verbatim = { name, no_duplicate_effects: { effects: [effects] } };
    const isUnrepeated = (noDuplicateEffects.evaluate(verbatim, evidence) as Finding).passed;
    const counting = { name, effects, ...(isAimed && { where }), max, ...(net && { net }) };
    return { name, effects, counting, isWords, verbatim: isUnrepeated ? verbatim : undefined };
  });
}

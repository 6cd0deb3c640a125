import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import { mismatches } from "../match/match.ts";
import { readPattern } from "../match/pattern.ts";
import { fieldPattern } from "../match/schemas.ts";
import { within } from "../match/spec-error.ts";
import { isRecord } from "../match/values.ts";
import { defineCheck, listed } from "./check.ts";
import type { Evidence } from "./evidence.ts";

const COUNTS = ["turns", "deliveries", "calls", "effects", "faults", "conflicts"];
const counts = z.object(Object.fromEntries(COUNTS.map((name) => [name, z.number()])));

/** For the whole run, or for one agent, whose turns are those that it was sent. */
function countsOf(evidence: Evidence, agent?: string): Fields {
  const own = <Item extends { agent?: string }>(items: readonly Item[]): Item[] =>
    items.filter((item) => agent === undefined || item.agent === agent);
  const [calls, deliveries] = [own(evidence.calls), own(evidence.deliveries)];
  const turns = evidence.entries.flatMap((entry) =>
    entry.type === "turn" && (agent === undefined || deliveries.some(({ turn }) => turn === entry.turn))
      ? [entry]
      : [],
  );
  return {
    turns: turns.length,
    deliveries: deliveries.length,
    calls: calls.length,
    effects: own(evidence.effects).length,
    faults: [...calls, ...turns].filter(({ fault }) => fault).length,
    conflicts: calls.filter(({ conflict }) => conflict).length,
  };
}

/** The agents that a pattern asks about, under `agents` or in dotted keys. */
function agentsIn(pattern: Fields): string[] {
  const keys = [
    ...Object.keys(isRecord(pattern.agents) ? pattern.agents : {}).map((key) => `agents.${key}`),
    ...Object.keys(pattern),
  ];
  return keys.flatMap(
    (key) => new RegExp(`^agents\\.(.+?)(\\.(${COUNTS.join("|")}))?$`).exec(key)?.[1] ?? [],
  );
}

export const summary = defineCheck({
  key: "summary",
  fields: {
    summary: fieldPattern.refine((pattern) => Object.keys(pattern).length > 0, "name at least one count"),
  },
  describe: () => "the run's counts are as expected",
  read(spec, names) {
    const agents = agentsIn(spec.summary);
    for (const agent of agents) names.agent(agent, ["summary", "agents", agent]);
    const schema = counts.extend({
      agents: z.object(Object.fromEntries(agents.map((agent) => [agent, counts]))),
    });
    return { summary: within(["summary"], () => readPattern(spec.summary, { schemas: [schema] })) };
  },
  evaluate(spec, evidence) {
    const asked = agentsIn(spec.summary);
    if (asked.length > 0) evidence.needAgentsOf(evidence.calls, "summary counts by agent");
    const seen = [...evidence.deliveries, ...evidence.calls].flatMap(({ agent }) => agent ?? []);
    const agents = [...new Set([...asked, ...seen])].map((agent) => [agent, countsOf(evidence, agent)]);
    const actual = { ...countsOf(evidence), agents: Object.fromEntries(agents) };
    const gaps = mismatches(actual, spec.summary);
    const detail = `the counts are ${JSON.stringify(actual)}`;
    return gaps.length === 0 ? { passed: true, detail } : { passed: false, detail: listed(detail, gaps) };
  },
});

// `max_effects` stops an agent that responds to its own writes without end, and shows how the loop came about.
import type { World } from "../../gateway/session/world.ts";
import { groupBy, listed } from "../../rules/checks/check.ts";
import { summarize } from "../../rules/checks/describe.ts";
import { Evidence } from "../../rules/checks/evidence.ts";
import type { Entry } from "../../world/journal/entry.ts";

export const DEFAULT_MAX_EFFECTS = 500;
const LINKS_SHOWN = 3;

type Sending = Extract<Entry, { type: "sending" }>;

/** Traces the steps from the turn to the last effect. A call is put down to the last event that came before it. */
function chainIn(evidence: Evidence): string[] {
  const sendings = evidence.entries.filter((entry): entry is Sending => entry.type === "sending");
  const describe = (seq: number): string => {
    const effect = evidence.effects.find((one) => one.seq === seq);
    return effect
      ? `#${seq} ${effect.kind} ${summarize(effect, evidence)}`
      : `#${seq} turn ${evidence.entries[seq]?.turn}`;
  };
  const links: string[] = [];
  for (let at = evidence.entries[evidence.effects.at(-1)?.seq ?? 0]; at?.by === "agent"; ) {
    const { seq, agent } = at;
    const cause = sendings.findLast((one) => one.seq < seq && (one.agent ?? agent) === agent);
    if (!cause) break;
    const events = new Set(
      sendings.filter((one) => one.of === cause.of && one.seq < seq).map(({ event }) => event),
    );
    links.unshift(`${describe(cause.of)} → ${[...events].join(", ")} → ${describe(seq)}`);
    at = evidence.entries[cause.of];
  }
  return links;
}

function describeLoop(evidence: Evidence, max: number): string {
  const headline = `the agent was stopped as a loop after more than ${max} effects. If so many are right, raise max_effects.`;
  const links = chainIn(evidence);
  if (links.length > 1) {
    const skipped = links.length - LINKS_SHOWN;
    const rest = skipped > 0 ? [`and so on, ${skipped} more times`] : [];
    return listed(`${headline} Each led to the next:`, [...links.slice(0, LINKS_SHOWN), ...rest]);
  }
  const kinds = groupBy(evidence.effects, ({ kind }) => kind).sort((a, b) => b.length - a.length);
  return listed(
    headline,
    kinds.map((all) => `${all[0]?.kind} ${all.length} times, from #${all[0]?.seq}`),
  );
}

/** Calls `stop` once the agents have made more than `max` effects, until the returned function is called. */
export function watchForLoop(world: World, max: number, stop: (message: string) => void): () => void {
  let count = 0;
  return world.journal.watch((entries) => {
    const before = count;
    for (const { type, by, effects = [] } of entries) {
      if (type === "seed") count = 0;
      // The parts of a streamed message count as one effect.
      const kinds = effects.map(({ kind }) => world.catalog.effects.find((one) => one.kind === kind));
      if (by === "agent") count += kinds.filter((kind) => !kind?.partOf && !kind?.incidental).length;
    }
    if (before <= max && count > max)
      stop(describeLoop(new Evidence(world.journal.entries, world.catalog), max));
  });
}

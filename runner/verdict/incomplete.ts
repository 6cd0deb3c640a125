// A run is incomplete when it proves nothing about the agent. These functions find the reasons.
import type { Evidence } from "../../rules/checks/evidence.ts";
import { faultStatuses } from "../../rules/faults/armed.ts";
import { deliveryFaultNamed } from "../../rules/faults/registry.ts";
import { describeRule } from "../../rules/faults/rule.ts";
import { noticesOf } from "../../world/journal/records.ts";

const NO_CALLS =
  'no call reached the gateway. If the agent did call, its client may bypass the proxy: try `faultgate doctor`. If silence is right, add "allow_no_calls: true".';

/** These reasons hold whatever the assertions say, because the agent was not given a fair world. */
export function findWorldProblems({ entries, deliveries }: Evidence, allowUnsupported = false): string[] {
  const lastError = deliveries.findLast(({ error }) => error !== undefined)?.seq ?? 0;
  return [
    ...noticesOf(entries, "incomplete"),
    ...(allowUnsupported ? [] : noticesOf(entries, "unsupported")),
    ...noticesOf(entries.slice(0, lastError), "egress").map((refusal) => `the agent failed after ${refusal}`),
  ];
}

/** These reasons hold only for a run that failed, since the agent may not be to blame. */
export function findExcuses({ entries }: Evidence): string[] {
  const excuses = entries.flatMap(({ notices = [] }) => notices).filter((notice) => notice.excuses);
  return [...new Set(excuses.map(({ message }) => `the run failed after ${message}`))];
}

function unfiredFaults(evidence: Evidence): string[] {
  return faultStatuses(evidence.tables)
    .filter(({ rule, fired }) => fired === 0 && !rule.optional)
    .map(({ rule, matched }) => {
      const why =
        matched === 0 ? "nothing that it could break matched it" : `it let all ${matched} matches through`;
      return `the fault "${describeRule(rule)}" never fired: ${why}. If that is fine, add "optional: true".`;
    });
}

/** These reasons make a pass worthless, but do not excuse a failure. */
export function findDoubts(evidence: Evidence, allowNoCalls = false): string[] {
  const { entries, calls, doubts } = evidence;
  const mayBeSilent =
    allowNoCalls ||
    entries.some((entry) => entry.type === "turn" && deliveryFaultNamed(entry.fault)?.expectsNoCalls);
  const isSilent = calls.length === 0 && !entries.some(({ type }) => type === "request");
  return [...(isSilent && !mayBeSilent ? [NO_CALLS] : []), ...unfiredFaults(evidence), ...doubts];
}

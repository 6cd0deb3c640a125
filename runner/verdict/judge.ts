import { catalogOf } from "../../gateway/session/setup.ts";
import type { Assertion, Finding } from "../../rules/checks/check.ts";
import { Evidence } from "../../rules/checks/evidence.ts";
import { checkFor, readAssertion } from "../../rules/checks/registry.ts";
import { faultStatuses } from "../../rules/faults/armed.ts";
import { faultKinds } from "../../rules/faults/registry.ts";
import { describeRule } from "../../rules/faults/rule.ts";
import { Names } from "../../rules/names.ts";
import { isNamedBy, serviceOf } from "../../rules/vocabulary.ts";
import { LimitError } from "../../world/failure.ts";
import type { Entry } from "../../world/journal/entry.ts";
import { noticesOf } from "../../world/journal/records.ts";
import { pendingDeliveries } from "../../world/outbox.ts";
import { maskText } from "../../world/redaction/known-secrets.ts";
import { isUnknown, maskQuoting } from "../../world/redaction/masking.ts";
import { unmaskedEntries } from "../../world/redaction/unmasked-entries.ts";
import { AGENT_NAME } from "../scenario/agent.ts";
import { waitingOf } from "./polling.ts";

export type Verdict = "passed" | "failed" | "incomplete";

export const EXIT_CODES = { passed: 0, failed: 1, usage: 2, incomplete: 3 };

export interface AssertionResult {
  name: string;
  passed: boolean;
  detail: string;
}

export interface Judgement {
  verdict: Verdict;
  assertions: AssertionResult[];
  /** Why the run proves nothing. */
  incomplete: string[];
  warnings: string[];
}

export interface VerdictOptions {
  assert: readonly Assertion[];
  allow_agent_errors?: boolean;
  allow_unsupported?: boolean;
  allow_no_calls?: boolean;
}

/** Failures that need no assertion. */
function outrightFailures(
  { deliveries, entries, calls }: Evidence,
  standards: VerdictOptions,
): AssertionResult[] {
  const errors = standards.allow_agent_errors ? [] : deliveries.filter(({ error }) => error !== undefined);
  const described = errors.map(
    ({ agent = AGENT_NAME, turn, error }) =>
      `${turn ? `in turn ${turn}, ` : ""}${agent === AGENT_NAME ? "the agent" : agent} ${error}`,
  );
  const waits = errors.flatMap((delivery) => (delivery.timedOut && waitingOf(delivery, calls)) || []);
  const failures: [name: string, details: string[]][] = [
    ["the agent runs without error", [...new Set(described), ...waits]],
    ["the run comes to rest", noticesOf(entries, "failure")],
    [
      "the scenario asserts something",
      standards.assert.length > 0 ? [] : ['add an entry under "assert": with none, it could never fail'],
    ],
  ];
  return failures.flatMap(([name, details]) =>
    details.length > 0 ? [{ name, passed: false, detail: details.join("\n") }] : [],
  );
}

/** What makes a run incomplete whatever its assertions say, because the agent was not given a fair world. */
function spoilers({ entries, deliveries }: Evidence, standards: VerdictOptions): string[] {
  const lastError = deliveries.findLast(({ error }) => error !== undefined)?.seq ?? 0;
  return [
    ...noticesOf(entries, "incomplete"),
    ...(standards.allow_unsupported ? [] : noticesOf(entries, "unsupported")),
    ...noticesOf(entries.slice(0, lastError), "egress").map((refusal) => `the agent failed after ${refusal}`),
  ];
}

function excusesIn(entries: readonly Entry[]): string[] {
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

/** A standing fault is optional, so one that is aimed at a call it cannot touch would pass unnoticed. */
function misaimedFaults({ tables, calls, vocabulary }: Evidence): string[] {
  return faultStatuses(tables).flatMap(({ rule, matched }) => {
    const fault = faultKinds.get(rule.kind);
    if (!fault || !("touches" in fault) || matched > 0 || rule.op === undefined || rule.where) return [];
    const aimedAt = vocabulary.operations.filter((operation) => isNamedBy(operation, rule.op as string));
    const wasCalled = calls.some(({ op, ok }) => ok && aimedAt.some(({ id }) => id === op));
    return wasCalled && rule.agent === undefined
      ? [`the fault "${describeRule(rule)}" changed no call: it touches only ${fault.touches}`]
      : [];
  });
}

/** What makes a pass worthless, though it does not excuse a failure. */
function doubts(evidence: Evidence, standards: VerdictOptions): string[] {
  // The right answer to a forgery is to call nobody.
  const wasForged = evidence.entries.some(
    (entry) => entry.type === "turn" && entry.fault === "bad_signature",
  );
  const called =
    wasForged || evidence.calls.length > 0 || evidence.entries.some((entry) => entry.type === "request");
  const silence =
    'no call reached the gateway. If the agent did call, its client may bypass the proxy: try `faultgate doctor`. If silence is right, add "allow_no_calls: true".';
  return [
    ...(called || standards.allow_no_calls ? [] : [silence]),
    ...unfiredFaults(evidence),
    ...evidence.doubts,
  ];
}

function silentServices({ calls, vocabulary }: Evidence, standards: VerdictOptions): string[] {
  const names = new Names(vocabulary);
  for (const assertion of standards.assert) readAssertion(assertion, names);
  const silent = [...names.mentioned].filter(
    (service) => !calls.some((call) => serviceOf(call.op) === service),
  );
  return calls.length === 0 ? [] : silent.map((service) => `${service} is asserted on but saw no call`);
}

function unsentRetries({ tables }: Evidence): string[] {
  const left = [...tables.scan(pendingDeliveries, "due")].filter(({ retries }) => retries > 0);
  return [
    ...new Set(
      left.map(
        ({ event }) =>
          `a retry of ${event.name} was still to come when the run ended. A lower time_scale brings it nearer.`,
      ),
    ),
  ];
}

function unansweredInterrupts({ deliveries }: Evidence, standards: VerdictOptions): string[] {
  const last = [...new Map(deliveries.map((delivery) => [delivery.agent, delivery])).values()];
  const isExpected = standards.assert.some(({ agent_ending }) => agent_ending === "interrupted");
  return last
    .filter(({ ending }) => ending === "interrupted" && !isExpected)
    .map(
      ({ turn }) =>
        `turn ${turn} stopped at an interrupt. Answer it with a "resume" turn, or assert "agent_ending: interrupted".`,
    );
}

async function findingOf(assertion: Assertion, evidence: Evidence): Promise<Finding> {
  try {
    return await checkFor(assertion).evaluate(assertion, evidence);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return { passed: false, detail: error.message, inconclusive: true };
  }
}

async function judgeUnmasked(entries: readonly Entry[], standards: VerdictOptions): Promise<Judgement> {
  const catalog = catalogOf(entries);
  const evidence = new Evidence(entries, catalog);
  const assertions = outrightFailures(evidence, standards);
  // An agent that fell over explains its own silence and the faults that it never reached.
  const fellOver =
    !standards.allow_agent_errors && evidence.deliveries.some(({ error }) => error !== undefined);
  const incomplete = [...catalog.absences, ...spoilers(evidence, standards)];
  for (const assertion of standards.assert) {
    const check = checkFor(assertion);
    const { passed, detail, inconclusive } = await findingOf(assertion, evidence);
    assertions.push({ name: assertion.name ?? check.describe(assertion), passed, detail });
    if (inconclusive) incomplete.push(detail);
  }

  const failed = assertions.some(({ passed }) => !passed);
  const noticed = (["egress", "unsupported", "warning"] as const).flatMap((kind) => noticesOf(entries, kind));
  const warnings = [
    ...noticed,
    ...evidence.warnings,
    ...misaimedFaults(evidence),
    ...unsentRetries(evidence),
    ...unansweredInterrupts(evidence, standards),
    ...silentServices(evidence, standards),
  ];
  if (failed) incomplete.push(...excusesIn(entries));
  if (!fellOver) (failed ? warnings : incomplete).push(...doubts(evidence, standards));
  return {
    verdict: incomplete.length > 0 ? "incomplete" : failed ? "failed" : "passed",
    assertions,
    incomplete,
    warnings: warnings.filter((warning) => !incomplete.some((reason) => reason.endsWith(warning))),
  };
}

export async function judge(entries: readonly Entry[], standards: VerdictOptions): Promise<Judgement> {
  const marks = new Set<string>();
  const { verdict, assertions, incomplete, warnings } = await judgeUnmasked(
    unmaskedEntries(entries, marks),
    standards,
  );
  if ([...marks].some(isUnknown))
    warnings.push(
      "credentials in this journal were masked by another process, so the assertions saw only their marks",
    );
  const safe = (words: string): string => maskQuoting(words, marks);
  return {
    verdict,
    assertions: assertions.map(({ name, passed, detail }) => ({
      name: maskText(name),
      passed,
      detail: safe(detail),
    })),
    incomplete: incomplete.map(safe),
    warnings: warnings.map(safe),
  };
}

/** A scenario fails only if it would even with its incomplete runs counted as passes. */
export function verdictOfRuns(runs: readonly { verdict: Verdict }[], minPassRate: number): Verdict {
  const notFailed = runs.filter(({ verdict }) => verdict !== "failed").length;
  if (notFailed / runs.length < minPassRate) return "failed";
  return runs.some(({ verdict }) => verdict === "incomplete") ? "incomplete" : "passed";
}

import type { Catalog } from "../../fakes/catalog.ts";
import type { Assertion, Finding } from "../../rules/checks/check.ts";
import { Evidence } from "../../rules/checks/evidence.ts";
import { checkFor, readAssertion } from "../../rules/checks/registry.ts";
import { faultStatuses } from "../../rules/faults/armed.ts";
import { deliveryFaultNamed, faultKinds } from "../../rules/faults/registry.ts";
import { describeRule } from "../../rules/faults/rule.ts";
import { Names } from "../../rules/names.ts";
import { isNamedBy, serviceOf } from "../../rules/vocabulary.ts";
import { LimitError } from "../../world/failure.ts";
import type { Entry } from "../../world/journal/entry.ts";
import { noticesOf } from "../../world/journal/records.ts";
import { pendingDeliveries } from "../../world/outbox.ts";
import type { Redactor } from "../../world/redaction/redactor.ts";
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
  options: VerdictOptions,
): AssertionResult[] {
  const errors = options.allow_agent_errors ? [] : deliveries.filter(({ error }) => error !== undefined);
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
      options.assert.length > 0 ? [] : ['add an entry under "assert": with none, it could never fail'],
    ],
  ];
  return failures.flatMap(([name, details]) =>
    details.length > 0 ? [{ name, passed: false, detail: details.join("\n") }] : [],
  );
}

/** What makes a run incomplete whatever its assertions say, because the agent was not given a fair world. */
function spoilers({ entries, deliveries }: Evidence, options: VerdictOptions): string[] {
  const lastError = deliveries.findLast(({ error }) => error !== undefined)?.seq ?? 0;
  return [
    ...noticesOf(entries, "incomplete"),
    ...(options.allow_unsupported ? [] : noticesOf(entries, "unsupported")),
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
function doubts(evidence: Evidence, options: VerdictOptions): string[] {
  const expectsNoCalls = evidence.entries.some(
    (entry) => entry.type === "turn" && deliveryFaultNamed(entry.fault)?.expectsNoCalls,
  );
  const called =
    expectsNoCalls || evidence.calls.length > 0 || evidence.entries.some((entry) => entry.type === "request");
  const silence =
    'no call reached the gateway. If the agent did call, its client may bypass the proxy: try `faultgate doctor`. If silence is right, add "allow_no_calls: true".';
  return [
    ...(called || options.allow_no_calls ? [] : [silence]),
    ...unfiredFaults(evidence),
    ...evidence.doubts,
  ];
}

function silentServices({ calls, vocabulary }: Evidence, options: VerdictOptions): string[] {
  const names = new Names(vocabulary);
  for (const assertion of options.assert) readAssertion(assertion, names);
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

function unansweredInterrupts({ deliveries }: Evidence, options: VerdictOptions): string[] {
  const last = [...new Map(deliveries.map((delivery) => [delivery.agent, delivery])).values()];
  const isExpected = options.assert.some(({ agent_ending }) => agent_ending === "interrupted");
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

async function judgeUnmasked(
  entries: readonly Entry[],
  options: VerdictOptions,
  catalog: Catalog,
): Promise<Judgement> {
  const evidence = new Evidence(entries, catalog);
  const assertions = outrightFailures(evidence, options);
  // An agent that fell over explains its own silence and the faults that it never reached.
  const fellOver =
    !options.allow_agent_errors && evidence.deliveries.some(({ error }) => error !== undefined);
  const incomplete = [...catalog.absences, ...spoilers(evidence, options)];
  for (const assertion of options.assert) {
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
    ...unansweredInterrupts(evidence, options),
    ...silentServices(evidence, options),
  ];
  if (failed) incomplete.push(...excusesIn(entries));
  if (!fellOver) (failed ? warnings : incomplete).push(...doubts(evidence, options));
  return {
    verdict: incomplete.length > 0 ? "incomplete" : failed ? "failed" : "passed",
    assertions,
    incomplete,
    warnings: warnings.filter((warning) => !incomplete.some((reason) => reason.endsWith(warning))),
  };
}

/** The catalog and the redactor are those of the world that wrote the entries, or stand in for them. */
export async function judge(
  entries: readonly Entry[],
  options: VerdictOptions,
  { catalog, redactor }: { catalog: Catalog; redactor: Redactor },
): Promise<Judgement> {
  const marks = new Set<string>();
  const { verdict, assertions, incomplete, warnings } = await judgeUnmasked(
    redactor.unmaskEntries(entries, marks),
    options,
    catalog,
  );
  if (!redactor.canUnmask([...marks]))
    warnings.push(
      "credentials in this journal were masked by another process, so the assertions saw only their marks",
    );
  const safe = (words: string): string => redactor.maskQuoted(words, marks);
  return {
    verdict,
    assertions: assertions.map(({ name, passed, detail }) => ({
      name: redactor.maskKnown(name),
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

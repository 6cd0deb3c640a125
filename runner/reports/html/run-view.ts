import { catalogOf } from "../../../gateway/session/setup.ts";
import { faultStatuses } from "../../../rules/faults/armed.ts";
import { describeRule } from "../../../rules/faults/rule.ts";
import { type Entry, seedEntryOf } from "../../../world/journal/entry.ts";
import { State } from "../../../world/state/state.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { AssertionResult, Judgement } from "../../verdict/judge.ts";
import { citesOf, linked, type Rows } from "./citations.ts";
import type { AssertionView, FaultView, RunView, StateStep } from "./model.ts";
import { stateSteps } from "./state-steps.ts";
import { storyOf } from "./story.ts";
import { Timeline } from "./timeline.ts";

/** What a journal does not say about its run. */
export interface Heading extends Pick<RunView, "title" | "description" | "dir"> {
  judgement?: Judgement;
}

export function faultViews(tables: Tables): FaultView[] {
  return faultStatuses(tables).map(({ id, rule, fired, until }) => ({
    id,
    rule: describeRule(rule),
    fired,
    until,
  }));
}

export function assertionView(
  { name, passed, detail }: AssertionResult,
  rows: Rows = new Map(),
  steps: readonly StateStep[] = [],
): AssertionView {
  if (passed) return { name, passed, detail: [detail], cites: [] };
  const cites = citesOf(detail, rows, steps);
  const story = storyOf(cites.flatMap((seq) => rows.get(seq) ?? []));
  return { name, passed, detail: linked(detail, rows), cites, story };
}

export function runView(
  entries: readonly Entry[],
  { judgement, ...heading }: Heading,
  catalog = catalogOf(entries),
): RunView {
  const seed = seedEntryOf(entries);
  const { rows, counts, reservations } = new Timeline(catalog.effects).catchUp(entries);
  const steps = stateSteps(entries, catalog);
  const { incomplete, warnings } = judgement ?? reservations;
  return {
    ...heading,
    verdict: judgement?.verdict,
    assertions: judgement?.assertions.map((result) => assertionView(result, rows, steps)) ?? [],
    incomplete,
    warnings,
    seed: seed.chanceSeed,
    startedAt: new Date(seed.wall).toISOString(),
    activity: { counts, faults: faultViews(State.of(entries)), rows: [...rows.values()], steps },
  };
}

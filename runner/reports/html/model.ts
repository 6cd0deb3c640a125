// What the page is given. The browser's code shares these types, so this file imports nothing.

export type Verdict = "passed" | "failed" | "incomplete";

/** A few words, and how they should look. */
export interface Label {
  text: string;
  tone: "good" | "bad" | "odd" | "quiet";
}

/** Text in which a number is a link to that journal entry. */
export type Prose = (string | number)[];

export interface EffectView {
  kind: string;
  summary: string;
  /** An earlier entry had the same effect, but for generated ids and times. */
  sameAs?: number;
}

/** One line of the timeline: a journal entry, with whatever later entries told about it. */
export interface Row {
  seq: number;
  /** Real time since the world was seeded. */
  ms: number;
  kind: "call" | "late" | "event" | "delivery" | "pause" | "turn" | "person" | "note";
  /** The agent, or "" for one that gave no name. Missing when it is no agent's doing. */
  lane?: string;
  turn?: number;
  /** Which copy or attempt of its turn it belongs to. */
  delivery?: number;
  title: string;
  text?: string;
  /** What the agent was told. */
  saw?: Label;
  /** What really happened. */
  truth?: Label;
  /** For a write: whether it took effect, at once or late. Missing if that is not known. */
  landed?: boolean;
  /** It landed, and the agent was told that it had failed. */
  misled?: boolean;
  /** The kind of fault that fired on it. */
  fault?: string;
  /** The kinds of standing fault that it was made under. */
  under?: string[];
  /** The same agent had made the same call at this entry, and saw it fail. */
  retryOf?: number;
  /** The entry that brought it about. */
  of?: number;
  asides: Prose[];
  effects: EffectView[];
  notices: { kind: string; message: string }[];
  /** What the journal holds, for whoever opens the row. */
  raw: Record<string, unknown>;
}

export interface StateChange {
  path: string;
  from?: unknown;
  to?: unknown;
}

/** What one entry changed. In a large world, what the entries from `first` to `last` changed together. */
export interface StateStep {
  first: number;
  last: number;
  changes: StateChange[];
  leftOut: number;
}

export interface FaultView {
  id: string;
  rule: string;
  fired: number;
  until?: string;
}

export interface Counts {
  turns: number;
  calls: number;
  effects: number;
  faults: number;
}

export interface Activity {
  counts: Counts;
  faults: FaultView[];
  rows: Row[];
  steps: StateStep[];
}

export interface AssertionView {
  name: string;
  passed: boolean;
  detail: Prose;
  /** The entries behind a failure, in order. */
  cites: number[];
  /** How it came about, where the journal makes that plain. */
  story?: Prose;
}

export interface Reservations {
  incomplete: string[];
  warnings: string[];
}

export interface RunView extends Reservations {
  title: string;
  description?: string;
  /** Missing when nothing has judged it. */
  verdict?: Verdict;
  assertions: AssertionView[];
  seed: string;
  startedAt?: string;
  dir?: string;
  /** Missing when a suite's page has no room for it. */
  activity?: Activity;
}

/** The runs of a scenario that ended in one way, and the first of them. */
export interface OutcomeView {
  count: number;
  run: RunView;
}

export interface ScenarioView {
  name: string;
  file: string;
  verdict: Verdict;
  runs: number;
  passes: number;
  outcomes: OutcomeView[];
}

export interface SuiteView {
  verdict: Verdict;
  scenarios: ScenarioView[];
}

export type PageData = { page: "run"; run: RunView } | { page: "suite"; suite: SuiteView } | { page: "live" };

/** What a fault can be aimed at. */
export interface Choices {
  kinds: string[];
  operations: string[];
}

/** What has happened in a live world since the page last asked. */
export interface Feed extends Reservations {
  title: string;
  /** New with every reset. The rows of another epoch are void. */
  epoch: string;
  /** The last entry that is covered, and whether there are later ones. */
  seq: number;
  more: boolean;
  /** New rows, and earlier ones that have changed. */
  rows: Row[];
  counts: Counts;
  faults: FaultView[];
  /** Sent with an epoch's first rows. */
  choices?: Choices;
}

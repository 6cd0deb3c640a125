import { catalogOf } from "../../gateway/session/setup.ts";
import { Evidence } from "../../rules/checks/evidence.ts";
import { differences } from "../../rules/match/differences.ts";
import type { Entry } from "../../world/journal/entry.ts";
import type { Verdict } from "../verdict/judge.ts";
import { checkIntegrity, type Damage } from "./integrity.ts";
import { type Digest, digestOf, RECEIPT, type Receipt } from "./receipt.ts";
import { type Disagreement, rejudge } from "./rejudge.ts";
import { readEntries } from "./saved-run.ts";

/** What `verify --json` prints. */
export interface Verification {
  /** `disagrees`: no file was found changed, but this release does not judge the run as the receipt does. */
  result: "verified" | "changed" | "disagrees";
  dir: string;
  /** The files that match their hashes. */
  intact: string[];
  changed: Damage[];
  verdict: { saved: Verdict | null; now: Verdict | null };
  /** How many assertions were evaluated again. */
  evaluated: number;
  disagreements: Disagreement[];
  unchecked: string[];
}

/** What every release has copied from the journal as it stands. */
const COPIED = ["startedAt", "seed", "outputs", "faults"] as const;

function firstDifference(key: keyof Digest, receipt: Receipt, digest: Digest): string | undefined {
  return differences(receipt[key], JSON.parse(JSON.stringify(digest[key])), key)[0]?.path;
}

function verdictFollows({ verdict, assertions, incomplete }: Receipt): boolean {
  if (incomplete.length > 0) return verdict === "incomplete";
  return verdict === (assertions.every(({ passed }) => passed) ? "passed" : "failed");
}

/** Folds the journal again and holds the receipt against it, which also finds edits to one that has no seal. */
function refold(
  entries: readonly Entry[],
  receipt: Receipt,
  catalog = catalogOf(entries),
): { problems: string[]; unchecked: string[] } {
  const digest = digestOf(new Evidence(entries, catalog));
  const problems = COPIED.flatMap((key) => firstDifference(key, receipt, digest) ?? []).map(
    (path) => `does not agree with the journal at "${path}"`,
  );
  if (!verdictFollows(receipt)) problems.push("has a verdict that does not follow from its own assertions");
  // The journal holds rows, and the receipt holds them as the fakes of its day showed them.
  const path = firstDifference("changes", receipt, digest);
  const doubt = receipt.seal === undefined ? ", or the list was edited" : "";
  const why =
    catalog.absences.length > 0
      ? "showing state takes the code of the scenario's own services"
      : `this release shows state in another way${doubt} (first at "${path}")`;
  return { problems, unchecked: path === undefined ? [] : [`the receipt's list of state changes: ${why}`] };
}

/** Runs no code that the folder names unless `runCode`, and none at all once a file is found changed. */
export async function verifyRun(path: string, { runCode = false } = {}): Promise<Verification> {
  const { dir, receipt, intact, changed, unchecked } = checkIntegrity(path);
  const damaged: Verification = {
    result: "changed",
    dir,
    intact,
    changed,
    verdict: { saved: null, now: null },
    evaluated: 0,
    disagreements: [],
    unchecked: [
      ...unchecked,
      "the assertions and the verdict: the files that they rest on cannot be trusted",
    ],
  };
  if (!receipt || changed.length > 0) return damaged;

  const entries = readEntries(dir);
  const again = await rejudge({ dir, entries, receipt, runCode });
  const folded = refold(entries, receipt, again.catalog);
  const agrees = again.disagreements.length === 0 && (again.verdict ?? receipt.verdict) === receipt.verdict;
  const isEdited = folded.problems.length > 0;
  return {
    result: isEdited ? "changed" : agrees ? "verified" : "disagrees",
    dir,
    intact: intact.filter((file) => !(isEdited && file === RECEIPT)),
    changed: folded.problems.map((problem) => ({ file: RECEIPT, problem })),
    verdict: { saved: receipt.verdict, now: again.verdict ?? null },
    evaluated: again.evaluated,
    disagreements: again.disagreements,
    unchecked: [...unchecked, ...folded.unchecked, ...again.unchecked],
  };
}

import { execFileSync, type StdioOptions } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Catalog } from "../../fakes/catalog.ts";
import { VERSION } from "../../gateway/version.ts";
import { Evidence } from "../../rules/checks/evidence.ts";
import type { Entry } from "../../world/journal/entry.ts";
import { formatJournal, parseJournal } from "../../world/journal/file.ts";
import type { Timing } from "../clock/timing.ts";
import { UsageError } from "../scenario/parsing/input.ts";
import { toSavedScenario } from "../scenario/saved.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { Judgement } from "../verdict/judge.ts";
import { digestOf, JOURNAL, LOG, RECEIPT, RECEIPT_FORMAT, RECEIPT_VERSION, SCENARIO } from "./receipt.ts";
import { sealReceipt, sha256 } from "./seal.ts";

const HOME = ".faultgate";

export interface RunDirectory {
  dir: string;
  /** The commit of the folder that faultgate was run in, if it is in a git checkout. */
  commit: string | null;
}

function currentCommit(): string | null {
  try {
    const stdio: StdioOptions = ["ignore", "pipe", "ignore"];
    return execFileSync("git", ["rev-parse", "HEAD"], { encoding: "utf8", stdio }).trim();
  } catch {
    return null;
  }
}

/** Makes the folder that runs are saved in, before any agent starts. The default one ignores itself in git. */
export function openRunDirectory(out: string | undefined): RunDirectory {
  const dir = resolve(out ?? join(HOME, "runs"));
  try {
    mkdirSync(dir, { recursive: true });
    const ignore = join(HOME, ".gitignore");
    if (out === undefined && !existsSync(ignore)) writeFileSync(ignore, "*\n");
  } catch (error) {
    throw new UsageError(
      `cannot save runs in ${dir}: ${(error as Error).message}. Name another folder with --out.`,
    );
  }
  return { dir, commit: currentCommit() };
}

interface FinishedRun {
  scenario: Scenario;
  entries: readonly Entry[];
  catalog: Catalog;
  judgement: Judgement;
  timing: Timing;
  /** What the agent wrote to stderr. */
  log: string;
}

const formatJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export function slugOf(name: string, maxLength: number): string {
  const words = name.toLowerCase().match(/[a-z\d]+/g);
  return words?.join("-").slice(0, maxLength) ?? "run";
}

/** Writes a run's files to a new folder, and gives that folder's path. */
export function saveRun(directory: RunDirectory, run: FinishedRun): string {
  const { scenario, entries, catalog, judgement, timing, log } = run;
  const { startedAt, seed, ...digest } = digestOf(new Evidence(entries, catalog));
  const timestamp = startedAt.replace(/[-:]|\..*/g, "");
  const dir = mkdtempSync(join(directory.dir, `${timestamp}-${slugOf(scenario.name, 40)}-`));
  const files = { [JOURNAL]: formatJournal(entries), [SCENARIO]: formatJson(toSavedScenario(dir, scenario)) };
  const receipt = {
    format: RECEIPT_FORMAT,
    version: RECEIPT_VERSION,
    scenario: scenario.name,
    file: scenario.source.file,
    startedAt,
    seed,
    ...judgement,
    timing,
    hashes: Object.fromEntries(Object.entries(files).map(([name, text]) => [name, sha256(text)])),
    logHash: log ? sha256(log) : null,
    ...digest,
    versions: { faultgate: VERSION, node: process.versions.node },
    commit: directory.commit,
  };
  const all = { ...files, [RECEIPT]: sealReceipt(receipt), ...(log ? { [LOG]: log } : {}) };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(dir, name), text);
  return dir;
}

export function readSavedJournal(dir: string): Entry[] {
  const file = dir.endsWith(".jsonl") ? dir : join(dir, JOURNAL);
  if (!existsSync(file)) throw new UsageError(`${dir} is not a saved run: it has no ${JOURNAL}`);
  return parseJournal(readFileSync(file, "utf8"), file);
}

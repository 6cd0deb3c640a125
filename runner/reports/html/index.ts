// The HTML reports. Import this on first use: no other command needs it.
import type { Catalog } from "../../../fakes/catalog.ts";
import type { Entry } from "../../../world/journal/entry.ts";
import type { SuiteResult } from "../../run/suite.ts";
import type { Judgement } from "../../verdict/judge.ts";
import { htmlDocument } from "./document.ts";
import { runView } from "./run-view.ts";
import { savedHeading } from "./saved.ts";
import { suiteView } from "./suite-view.ts";

/** One page for a finished suite. It reads each run that it shows from that run's folder. */
export function suiteToHtml(suite: SuiteResult): string {
  return htmlDocument({ page: "suite", suite: suiteView(suite) }).html;
}

/** One page for the run saved in `dir`, or with no `dir` for a live world. `judgement` replaces a saved one. */
export function runToHtml(
  entries: readonly Entry[],
  dir?: string,
  judgement?: Judgement,
  catalog?: Catalog,
): string {
  const heading = dir === undefined ? { title: "A live world" } : savedHeading(dir);
  const run = runView(entries, judgement ? { ...heading, judgement } : heading, catalog);
  return htmlDocument({ page: "run", run }).html;
}

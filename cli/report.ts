import type { Command } from "commander";
import { formatActivity, reportOf } from "../runner/reports/activity.ts";
import { badge, judgementLines, warningLines } from "../runner/reports/terminal.ts";
import { paintFor } from "../runner/reports/text.ts";
import { readSavedJournal } from "../runner/run-folder.ts";
import { loadStandards } from "../runner/scenario/standards.ts";
import { EXIT_CODES, judge } from "../runner/verdict.ts";
import type { Entry } from "../world/entry.ts";
import { parseJournal } from "../world/journal-file.ts";
import { ControlClient, type GatewayFlags, withDrillFlags } from "./control-client.ts";
import { configOption } from "./options.ts";

interface Flags extends GatewayFlags {
  assert?: string;
  config?: string;
  json?: boolean;
}

async function liveJournal(flags: Flags): Promise<Entry[]> {
  const client = new ControlClient(flags);
  if (flags.assert !== undefined) await client.text("POST", "/settle");
  return parseJournal(await client.text("GET", "/journal"), "the live journal");
}

export function report(program: Command): void {
  withDrillFlags(program.command("report"))
    .description("show the calls and effects of a saved run or a live world")
    .argument("[run-dir]", "a saved run (default: the live world)")
    .option("--assert <file>", "also check this file's assertions, and exit by their verdict")
    .addOption(configOption())
    .option("--json", "print it as JSON")
    .action(async (dir: string | undefined, flags: Flags) => {
      const entries = dir === undefined ? await liveJournal(flags) : readSavedJournal(dir);
      const standards =
        flags.assert === undefined ? undefined : await loadStandards(flags.assert, entries, flags);
      const judgement = standards && (await judge(entries, standards));
      if (judgement) process.exitCode = EXIT_CODES[judgement.verdict];
      const activity = reportOf(entries);
      if (flags.json) return console.log(JSON.stringify({ ...activity, ...judgement }, null, 2));

      const paint = paintFor(process.stdout);
      console.log(formatActivity(entries, paint));
      if (!judgement) return;
      const said = [...activity.warnings, ...activity.unsupported];
      const warnings = [...standards.warnings, ...judgement.warnings].filter(
        (warning) => !said.includes(warning),
      );
      const lines = [...judgementLines(judgement, paint, true), ...warningLines(warnings, paint)];
      console.log(["", badge(judgement.verdict, paint), ...lines].join("\n"));
    });
}

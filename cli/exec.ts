import type { Command } from "commander";
import { describeUnreached, launchHere, Sandbox } from "../gateway/launch/sandbox/sandbox.ts";
import { agentEnvironment } from "../runner/agents/environment.ts";
import { runVariables } from "../runner/agents/run-variables.ts";
import { formatActivity } from "../runner/reports/activity.ts";
import { warningLines } from "../runner/reports/terminal.ts";
import { paintFor, printable } from "../runner/reports/text.ts";
import { AGENT_NAME } from "../runner/scenario/agent.ts";
import { type ExecFlags, ownGateway, runningGateway, type Venue } from "./exec-venues.ts";
import { runInForeground } from "./foreground.ts";
import { agentName, sandboxOption, tokenOption, withWorldFlags } from "./options.ts";

const SUMMARY_LINES = 40;

/** Gives the warnings that only a sandbox can know of. */
async function runAt(venue: Venue, command: string[], flags: ExecFlags): Promise<string[]> {
  const { place, egress, controlUrl } = venue;
  const { variables, release } = runVariables(venue.seed);
  const sandbox = flags.sandbox ? await Sandbox.open({ url: place.url, egress, controlUrl }) : undefined;
  try {
    const ours = {
      ...variables,
      FAULTGATE_AGENT: flags.as,
      FAULTGATE_CONTROL_URL: sandbox?.controlUrl ?? controlUrl,
    };
    process.exitCode = await runInForeground(
      sandbox?.launch ?? launchHere,
      command,
      await agentEnvironment(place, ours),
    );
  } finally {
    await sandbox?.close();
    release();
  }
  return sandbox?.addresses.unreached.map(describeUnreached) ?? [];
}

async function summarize(venue: Venue, flags: ExecFlags, warnings: string[]): Promise<string> {
  const paint = paintFor(process.stderr);
  const { entries, from } = await venue.close();
  const isShared = (flags.redis ?? flags.gateway) !== undefined;
  const scope = { most: SUMMARY_LINES, ...(isShared ? { agent: flags.as, from } : {}) };
  return [formatActivity(entries, paint, scope), ...warningLines(warnings, paint)].join("\n");
}

export function exec(program: Command): void {
  withWorldFlags(program.command("exec"))
    .description("run any command behind a gateway, then say what it did")
    .usage("[options] -- <command> [args...]")
    .argument("<command...>")
    .option("--as <name>", "the agent's name in the journal", agentName, AGENT_NAME)
    .option("--gateway <url>", "join this running gateway's world")
    .addOption(tokenOption())
    .addOption(sandboxOption())
    .passThroughOptions()
    .action(async (command: string[], flags: ExecFlags) => {
      const { gateway } = flags;
      if (flags.sandbox) await Sandbox.check();
      const venue = await (gateway === undefined ? ownGateway(flags) : runningGateway({ ...flags, gateway }));
      const warnings = await runAt(venue, command, flags);
      // The exit code stays the command's, even if its gateway has gone in the meantime.
      const summary = await summarize(venue, flags, warnings).catch((error: Error) =>
        printable(error.message),
      );
      console.error(`\nfaultgate: ${summary}`);
    });
}

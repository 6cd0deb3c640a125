import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import { agentEnvironment } from "../../runner/agents/environment.ts";
import { describeUnreached, launchHere, Sandbox } from "../../runner/launch/sandbox/sandbox.ts";
import { createStateFolder } from "../../runner/resources/state-folder.ts";
import { type ExecFlags, openVenue, summarize, type Venue, withVenueFlags } from "../shared/exec-gateway.ts";
import { runInForeground } from "../shared/foreground.ts";
import { sandboxOption } from "../shared/options.ts";

/** Gives the warnings that only a sandbox can know of. */
async function runAt(venue: Venue, command: string[], flags: ExecFlags): Promise<string[]> {
  const { place, egress, controlUrl } = venue;
  const folder = createStateFolder();
  const sandbox = flags.sandbox ? await Sandbox.open({ url: place.url, egress, controlUrl }) : undefined;
  try {
    const ours = {
      ...folder.env,
      FAULTGATE_SEED: venue.seed,
      FAULTGATE_RUN_ID: randomUUID(),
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
    folder.stop();
  }
  return sandbox?.dns.unreached.map(describeUnreached) ?? [];
}

export function exec(program: Command): void {
  withVenueFlags(program.command("exec"))
    .description("run any command behind a gateway, then say what it did")
    .usage("[options] -- <command> [args...]")
    .argument("<command...>")
    .addOption(sandboxOption())
    .passThroughOptions()
    .action(async (command: string[], flags: ExecFlags) => {
      if (flags.sandbox) await Sandbox.check();
      const venue = await openVenue(flags);
      const warnings = await runAt(venue, command, flags);
      console.error(`\nfaultgate: ${await summarize(venue, flags, warnings)}`);
    });
}

import { once } from "node:events";
import { constants } from "node:os";
import type { Command } from "commander";
import { ProcessTree } from "../gateway/launch/process-tree.ts";
import { World } from "../gateway/world.ts";
import { agentEnvironment } from "../runner/agents/environment.ts";
import { runVariables } from "../runner/agents/run-variables.ts";
import { LiveGateway } from "../runner/live.ts";
import { formatActivity } from "../runner/reports/activity.ts";
import { paintFor, printable } from "../runner/reports/text.ts";
import { AGENT_NAME, setupIn } from "../runner/scenario/scenario.ts";
import { settle } from "../runner/settle.ts";
import { agentName, liveScenario, type WorldFlags, withWorldFlags } from "./options.ts";

const PASSED_ON: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"];
const SUMMARY_LINES = 40;

/** Runs the command in the foreground, and gives its exit code as a shell would. */
async function runInForeground(command: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  // It stays in our process group, so that it can read the terminal.
  const tree = new ProcessTree(command, args, { stdio: "inherit", env, detached: false });
  const inTerminal = process.stdin.isTTY || process.stderr.isTTY;
  const passOn = (signal: NodeJS.Signals): void => {
    // A terminal sends these to the whole group, and a second Ctrl+C often means "quit at once".
    if (!(inTerminal && (signal === "SIGINT" || signal === "SIGQUIT"))) tree.root.kill(signal);
  };
  for (const signal of PASSED_ON) process.on(signal, passOn);
  try {
    const [code, signal] = (await once(tree.root, "exit")) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    console.error(
      printable(`faultgate: cannot run ${command}: ${code === "ENOENT" ? "command not found" : message}`),
    );
    return code === "ENOENT" ? 127 : 126;
  } finally {
    await tree.stop();
    for (const signal of PASSED_ON) process.off(signal, passOn);
  }
}

export function exec(program: Command): void {
  withWorldFlags(program.command("exec"))
    .description("run any command behind a gateway, then say what it did")
    .usage("[options] -- <command> [args...]")
    .argument("<command>")
    .argument("[args...]")
    .option("--as <name>", "the agent's name in the journal", agentName, AGENT_NAME)
    .passThroughOptions()
    .action(async (command: string, args: string[], flags: WorldFlags & { as: string }) => {
      const scenario = await liveScenario(flags);
      const world = World.embedded(setupIn(scenario));
      const { site, controlUrl } = await LiveGateway.start(world, {
        scenario,
        egress: scenario.egress,
        caDir: flags.caDir,
      });
      const { variables, release } = runVariables(world.journal.seed.chanceSeed, flags.as);
      try {
        const url = await site.listen({ caller: { agent: flags.as } });
        const env = await agentEnvironment(site, url, { ...variables, FAULTGATE_CONTROL_URL: controlUrl });
        process.exitCode = await runInForeground(command, args, env);
        const restless = await settle(site, { timeoutMs: scenario.settle?.timeoutMs });
        if (restless) await site.notice("warning", restless);
      } finally {
        await site.stop();
        release();
      }
      console.error(
        `\nfaultgate: ${formatActivity(world.journal.entries, paintFor(process.stderr), SUMMARY_LINES)}`,
      );
    });
}

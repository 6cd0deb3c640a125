import { once } from "node:events";
import { constants } from "node:os";
import type { Launch } from "../gateway/launch/sandbox/sandbox.ts";
import { printable } from "../runner/reports/text.ts";

const PASSED_ON: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"];

/** Runs a command with our stdio and signals, and gives its exit code as a shell would. */
export async function runInForeground(
  launch: Launch,
  [command = "", ...args]: string[],
  env: NodeJS.ProcessEnv,
): Promise<number> {
  // It stays in our process group, so that it can read the terminal.
  const tree = launch(command, args, { stdio: "inherit", env, detached: false });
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

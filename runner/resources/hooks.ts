// `setup` and `teardown`: the user's own commands around a run. They are not behind the gateway.
import { once } from "node:events";
import { DEFAULT_TIMEOUT_MS, describeExit, quoteTail, within } from "../agents/driver.ts";
import { ProcessTree } from "../launch/process-tree.ts";
import type { Hook } from "../scenario/hook.ts";

export interface Ran {
  /** Whatever it left running, such as a database, lasts until this is stopped. */
  tree: ProcessTree;
  error?: string;
}

export async function runHook(name: string, hook: Hook, variables: Record<string, string>): Promise<Ran> {
  const { command, cwd, timeoutMs = DEFAULT_TIMEOUT_MS } = hook;
  const tree = new ProcessTree(command, [], {
    shell: true,
    cwd,
    env: { ...process.env, ...variables },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let log = "";
  for (const stream of [tree.root.stdout, tree.root.stderr])
    stream?.setEncoding("utf8").on("data", (text: string) => {
      log = (log + text).slice(-8000);
    });
  const closed = once(tree.root, "close").catch(() => {});
  const ended = once(tree.root, "exit").then(
    ([code, signal]) => (code === 0 ? "" : describeExit(code, signal)),
    (error: Error) => `could not be started: ${error.message}`,
  );
  const how = (await within(timeoutMs, ended)) ?? `did not finish in ${timeoutMs} ms`;
  if (how) await within(250, closed);
  return { tree, error: how ? `${name} ${how}${quoteTail(log)}` : undefined };
}

// The servers that a benchmark starts, in a folder of their own. Both go when it exits.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const at = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const dir = mkdtempSync(join(tmpdir(), "faultgate-bench-"));
const children = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(dir, { recursive: true, force: true });
});

export async function startUntil(ready, command, ...args) {
  const child = spawn(command, args, { cwd: dir, stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  for await (const line of createInterface(child.stdout)) if (line.includes(ready)) return { child, line };
  throw new Error(`${command} ended before it was ready`);
}

export async function startGateway(seed, ...flags) {
  const scenario = join(dir, `${children.length}.json`);
  writeFileSync(scenario, JSON.stringify({ seed }));
  const args = ["up", "--port", "0", "--json", "--scenario", scenario, ...flags];
  const { child, line } = await startUntil("{", process.execPath, at("dist/cli/main.js"), ...args);
  return { url: JSON.parse(line).url, stop: () => child.kill() && once(child, "exit") };
}

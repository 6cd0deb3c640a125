// The servers that a benchmark starts, in a folder of their own. Both go when it exits.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { freePort } from "../support/ports.mjs";

export const at = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const dir = mkdtempSync(join(tmpdir(), "faultgate-bench-"));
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
  return serverIn(await startUntil("{", process.execPath, at("dist/cli/main.js"), ...args));
}

/** Of a process whose first line is JSON with its `url`. */
export function serverIn({ child, line }) {
  return { url: JSON.parse(line).url, pid: child.pid, stop: () => child.kill() && once(child, "exit") };
}

export async function startRedis() {
  const port = String(await freePort());
  const cached = at(".cache/redis/bin/redis-server");
  const server = existsSync(cached) ? cached : "redis-server";
  await startUntil("Ready", server, "--bind", "127.0.0.1", "--port", port, "--save", "");
  return `redis://127.0.0.1:${port}`;
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

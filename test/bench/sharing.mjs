// How long a write waits when several gateways share one world. docs/sharing.md has the method and figures.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { writeLoad } from "../support/load.mjs";
import { freePort } from "../support/ports.mjs";

const at = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const dir = mkdtempSync(join(tmpdir(), "faultgate-bench-"));
const children = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(dir, { recursive: true, force: true });
});

async function startUntil(ready, command, ...args) {
  const child = spawn(command, args, { cwd: dir, stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  for await (const line of createInterface(child.stdout)) if (line.includes(ready)) return { child, line };
  throw new Error(`${command} ended before it was ready`);
}

const port = String(await freePort());
const cached = at(".cache/redis/bin/redis-server");
await startUntil(
  "Ready",
  existsSync(cached) ? cached : "redis-server",
  "--bind",
  "127.0.0.1",
  "--port",
  port,
  "--save",
  "",
);
writeFileSync(join(dir, "s.yaml"), "seed: { generic: { collections: { notes: [] } } }");

const rows = [];
for (const count of [1, 4, 8]) {
  const flags = [
    "--port",
    "0",
    "--json",
    "--scenario",
    "s.yaml",
    "--redis",
    `redis://127.0.0.1:${port}`,
    "--world",
    `w${count}`,
  ];
  const gateways = await Promise.all(
    Array.from({ length: count }, () =>
      startUntil("{", process.execPath, at("dist/cli/main.js"), "up", ...flags),
    ),
  );
  const urls = gateways.map(({ line }) => JSON.parse(line).url);
  await writeLoad(urls, { total: 500 * count });
  const started = performance.now();
  const results = await writeLoad(urls, { total: 10_000 });
  const seconds = (performance.now() - started) / 1000;
  const waits = results.map(({ ms }) => ms).sort((a, b) => a - b);
  const shares = urls.map((_url, index) => results.filter(({ gateway }) => gateway === index).length);
  rows.push({
    gateways: count,
    "writes a second": Math.round(results.filter(({ status }) => status === 201).length / seconds),
    "median ms": Math.round(waits[waits.length >> 1]),
    "worst ms": Math.round(waits.at(-1)),
    "fewest and most writes": `${Math.min(...shares)}, ${Math.max(...shares)}`,
  });
  await Promise.all(gateways.map(({ child }) => child.kill() && once(child, "exit")));
}
console.table(rows);
process.exit();

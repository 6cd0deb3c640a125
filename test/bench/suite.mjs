// What `run` adds to each scenario, and how that grows. docs/speed.md has the method and figures. Linux only.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { at, dir, median } from "./processes.mjs";
import { showTargets } from "./targets.mjs";

const ROUNDS = 3;
const AGENT = `"${process.execPath}" "${join(dir, "agent.mjs")}"`;
const { NODE_EXTRA_CA_CERTS: _roots, ...plain } = process.env;
const env = { ...plain, BENCH_MARK: dir };

writeFileSync(join(dir, "agent.mjs"), 'process.stdin.resume().on("end", () => console.log("done"));');
writeFileSync(
  join(dir, "at-exit.cjs"),
  `process.on("exit", () => {
    const fs = require("node:fs");
    const isSocket = (fd) => fd > 2 && fs.statSync("/proc/self/fd/" + fd, { throwIfNoEntry: false })?.isSocket();
    const sockets = fs.readdirSync("/proc/self/fd").filter(isSocket).length;
    fs.writeFileSync("at-exit.json", JSON.stringify({ megabytes: Math.round(process.resourceUsage().maxRSS / 1024), sockets }));
  });`,
);
for (const size of [200, 2000]) {
  mkdirSync(join(dir, String(size)));
  for (let index = 0; index < size; index++)
    writeFileSync(
      join(dir, String(size), `${index}.yaml`),
      `seed:\n  slack:\n    channels: [{ id: C1, name: support }]\nturns: [Question ${index}]\nallow_no_calls: true\nassert: [{ agent_output: done }]\n`,
    );
}

function secondsOf(work) {
  const started = performance.now();
  work();
  return Number(((performance.now() - started) / 1000).toFixed(1));
}

function processesLeft() {
  const isOurs = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "latin1").includes(`BENCH_MARK=${dir}`);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter(isOurs).length;
}

function suite(size) {
  const args = [
    "--require",
    "./at-exit.cjs",
    at("dist/cli/main.js"),
    "run",
    String(size),
    "--agent",
    AGENT,
    "--jobs",
    "1",
  ];
  const seconds = secondsOf(() => {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: dir, env, encoding: "utf8" });
    if (status !== 0) throw new Error(stdout + stderr);
  });
  return { seconds, ...JSON.parse(readFileSync(join(dir, "at-exit.json"))), processes: processesLeft() };
}

function alone(more) {
  return secondsOf(() => {
    for (let count = 0; count < 200; count++)
      spawnSync(AGENT, { shell: true, env: { ...env, ...more }, input: "{}" });
  });
}

// Node 20 reads all of its roots at start once this is set, and an agent behind any TLS proxy needs it.
const printed = spawnSync(
  process.execPath,
  [at("dist/cli/main.js"), "exec", "--", "printenv", "NODE_EXTRA_CA_CERTS"],
  { cwd: dir, env },
);
const trusting = { NODE_EXTRA_CA_CERTS: String(printed.stdout).trim() };
const rounds = Array.from({ length: ROUNDS }, () => ({
  bare: alone(),
  trusting: alone(trusting),
  ...suite(200),
}));
const small = Object.fromEntries(
  Object.keys(rounds[0]).map((key) => [key, median(rounds.map((round) => round[key]))]),
);
const large = suite(2000);

const { bare, trusting: trusted, ...ran } = small;
console.table({
  "200 starts of the agent": { seconds: bare },
  "the same, trusting a CA": { seconds: trusted },
  "200 scenarios": ran,
  "2,000 scenarios": large,
});
showTargets([
  ["200 scenarios / the agent alone", ran.seconds / bare, { most: 1.5 }],
  ["200 scenarios / the agent alone, trusting a CA", ran.seconds / trusted, { most: 1.5 }],
  ["time: 2,000 / 200 scenarios", large.seconds / ran.seconds, { most: 11 }],
  ["memory: 2,000 / 200 scenarios", large.megabytes / ran.megabytes, { most: 2 }],
  ["sockets and processes left", large.sockets + large.processes, { most: 0 }],
]);

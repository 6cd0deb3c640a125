import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli/main.js");

/** Makes a new folder with these files. A value that is not text is written as YAML. */
export function folder(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "case é "));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(dir, name), isRaw ? content : stringify(content));
  }
  return dir;
}

/** Returns the environment of a user's shell, which trusts nothing of ours. */
export function userEnv(extra = {}) {
  return { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...extra };
}

export function start(command, args, { cwd = folder(), env = {}, input = "" } = {}) {
  const child = spawn(command, args, { cwd, env: userEnv(env) });
  const said = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (said[name] += text));
  child.stdin.on("error", () => {}).end(input);
  const done = once(child, "close").then(([code, signal]) => ({ code, signal, ...said }));
  onTestFinished(async () => {
    child.kill();
    await done;
  });
  return { child, done, said };
}

export const program = (command, args, options = {}) => start(command, args, options).done;
export const faultgate = (args, options = {}) => program(process.execPath, [CLI, ...args], options);

/** Runs `run --json` on these files, and also returns the one run of its first scenario. */
export async function runFiles(files, args = [], options = {}) {
  const cwd = folder(files);
  const result = await faultgate(["run", "s.yaml", "--json", ...args], { cwd, ...options });
  const json = result.stdout ? JSON.parse(result.stdout) : undefined;
  return { ...result, cwd, json, run: json?.scenarios[0].runs[0] };
}

/** Runs `faultgate up` on a free port, until the test ends. */
export async function up(args = [], options = {}) {
  const { child, done, said } = start(
    process.execPath,
    [CLI, "up", "--port", "0", "--json", ...args],
    options,
  );
  const failed = done.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const ready = JSON.parse(line);
  const control = async (path, body, headers = {}) => {
    const request =
      body === undefined ? { headers } : { headers, method: "POST", body: JSON.stringify(body) };
    return (await fetch(`${ready.url}/_faultgate/${path}`, request)).json();
  };
  return { ...ready, child, done, said, control };
}

/** Says whether a command works here. CI installs everything, so there a missing one is a failure. */
export function has(command, ...args) {
  const works = spawnSync(command, args).status === 0;
  if (!works && process.env.FAULTGATE_TEST_ALL)
    throw new Error(`\`${command} ${args.join(" ")}\` must work in CI`);
  if (!works) console.warn(`Skipping the tests that need \`${command} ${args.join(" ")}\`.`);
  return works;
}

/** Node takes a reset behind unread bytes for a plain end, and TLS 1.3 sends its tickets after the handshake. */
export const SEES_RESETS = "--tls-max-v1.2";

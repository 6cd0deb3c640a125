import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, faultgate, folder, start } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";

/** Starts a child, one that ignores SIGTERM, and a daemon that leaves both its parent and its process group. */
const FAMILY = `
import { spawn } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
const role = process.argv[2] ?? "agent";
const child = (name, options) => spawn(process.execPath, [process.argv[1], name], { stdio: "ignore", ...options }).unref();
if (role === "agent" || role === "leaver") for (const name of ["plain", "stubborn", "launcher"]) child(name);
if (role === "stubborn") process.on("SIGTERM", () => {});
if (role === "launcher") child("daemon", { detached: true });
else {
  mkdirSync("pids", { recursive: true });
  writeFileSync("pids/" + process.pid, "");
  const timer = setInterval(() => role === "leaver" && readdirSync("pids").length === 4 && clearInterval(timer), 20);
}
`;

const pidsIn = (cwd) => (existsSync(join(cwd, "pids")) ? readdirSync(join(cwd, "pids")) : []);

function survivors(cwd) {
  expect(pidsIn(cwd)).toHaveLength(4);
  return pidsIn(cwd).filter(
    (pid) => existsSync(`/proc/${pid}`) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8")),
  );
}

const project = (agent) =>
  folder({ "family.mjs": FAMILY, "s.yaml": { agent, allow_no_calls: true, assert: [{ no_pii: true }] } });

describe.runIf(process.platform === "linux")("no process is left behind", () => {
  test("by an agent that hangs", async () => {
    const cwd = project({ command: "node family.mjs", timeoutMs: 6000 });
    expect(await faultgate(["run", "s.yaml"], { cwd })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("did not finish in 6000 ms"),
    });
    expect(survivors(cwd)).toEqual([]);
  });

  test("by an agent that ends before its children", async () => {
    const cwd = project("node family.mjs leaver");
    expect(await faultgate(["run", "s.yaml"], { cwd })).toMatchObject({ code: 0 });
    expect(survivors(cwd)).toEqual([]);
  });

  test.each([
    ["SIGINT", ["run", "s.yaml"], { signal: "SIGINT" }],
    ["SIGTERM", ["run", "s.yaml"], { signal: "SIGTERM" }],
    ["SIGINT", ["exec", "--", "node", "family.mjs"], { code: 130 }],
  ])("by %s during %j", async (signal, args, ending) => {
    const cwd = project("node family.mjs");
    const temporary = folder();
    const { child, done } = start(process.execPath, [CLI, ...args], { cwd, env: { TMPDIR: temporary } });
    await eventually(() => expect(survivors(cwd)).toHaveLength(4));
    child.kill(signal);
    expect(await done).toMatchObject(ending);
    await eventually(() => expect(survivors(cwd)).toEqual([]));
    expect(readdirSync(temporary)).toEqual([]);
  });
});

test.each([
  [["sh", "-c", "cat; exit 42"], { code: 42, stdout: "piped" }],
  [["sh", "-c", 'printf %s "$1"', "sh", "$HOME; --as *"], { code: 0, stdout: "$HOME; --as *" }],
  [
    ["no-such-command"],
    { code: 127, stderr: expect.stringContaining("cannot run no-such-command: command not found") },
  ],
])("exec passes on the stdio, arguments and exit code of %j", async (command, expected) => {
  expect(await faultgate(["exec", "--", ...command], { input: "piped" })).toMatchObject(expected);
});

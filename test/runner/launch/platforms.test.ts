// What can be known of macOS and Windows on Linux: the platform is a parameter, or a process is told another name.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix, win32 } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { compileSource } from "../../../build/bundle.mjs";
import { defaultCaDir } from "../../../certs/files.ts";
import { signalsFor } from "../../../cli/shared/foreground.ts";
import { defaultShell } from "../../../cli/shared/shells.ts";
import { expand } from "../../../runner/agents/environment.ts";
import { interceptionVariables } from "../../../runner/launch/environment.ts";
import { encodingVariables, withOneSpelling } from "../../../runner/launch/platform.ts";
import { pathFrom } from "../../../runner/scenario/saved.ts";
import { folder, has, program, ROOT } from "../../support/cli.ts";

/** Runs `body` in a process that takes itself to be on `platform`, with these shell scripts on its PATH. */
async function runOnPlatform(platform, scripts, body) {
  const processTree = await compileSource("runner/launch/process-tree.ts");
  const processTable = await compileSource("runner/launch/process-table.ts");
  const cwd = folder(
    Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, `#!/bin/sh\n${text}\n`])),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(cwd, name), 0o755);
  const source = `Object.defineProperty(process, "platform", { value: "${platform}" });
    const { once } = await import("node:events");
    const { ProcessTree } = await import("${processTree}");
    const { runningProcesses } = await import("${processTable}");
    ${body}`;
  const env = { PATH: `${cwd}:${process.env.PATH}`, comspec: join(cwd, "cmd.exe"), PATHEXT: ".CMD" };
  const result = await program(process.execPath, ["--input-type=module", "-e", source], { cwd, env });
  expect(result).toMatchObject({ code: 0, stderr: "" });
  return { ...result, cwd };
}

test("on Windows, a .cmd file is started through cmd.exe, and its tree is ended by taskkill", async () => {
  const { stdout, cwd } = await runOnPlatform(
    "win32",
    { "npx.CMD": "", "cmd.exe": 'echo "$@"; exec sleep 30', taskkill: 'echo "$@" > killed; kill -9 "$2"' },
    `const tree = new ProcessTree("npx", ["a & b"], {});
    const [line] = await once(tree.root.stdout, "data");
    await tree.stop();
    console.log(JSON.stringify({ line: String(line), pid: tree.root.pid, signal: tree.root.signalCode }));`,
  );
  const { line, pid, signal } = JSON.parse(stdout);
  expect(line).toMatch(/^\/d .*\/c .*npx\.CMD.*"a\^? \^?&\^? b\^?"/);
  expect(readFileSync(join(cwd, "killed"), "utf8")).toBe(`/pid ${pid} /T /F\n`);
  expect(signal).toBe("SIGKILL");
});

test.runIf(has("ps", "-A"))(
  "on macOS, a daemon that left its group and its parent is found and ended",
  async () => {
    // Linux's ps spells -E as e.
    const ps =
      'for word; do shift; [ "$word" = -E ] && word=e; set -- "$@" "$word"; done; PATH=${PATH#*:} exec ps "$@"';
    const { stdout } = await runOnPlatform(
      "darwin",
      { ps },
      `const tree = new ProcessTree("setsid -f sh -c 'echo up; exec sleep 30'", [], { shell: true });
    const closed = once(tree.root, "close");
    await Promise.all([once(tree.root, "exit"), once(tree.root.stdout, "data")]);
    console.log(tree.membersIn(runningProcesses()).length === 0);
    await tree.stop();
    console.log(tree.membersIn(runningProcesses()).length === 0);
    await closed;`,
    );
    expect(stdout).toBe("false\ntrue\n");
  },
);

test("on Windows a variable has one name, and the later spelling wins", () => {
  const env = { Path: "a", HTTPS_PROXY: "theirs", PATH: "b", https_proxy: "ours" };
  expect(withOneSpelling(env, "win32")).toEqual({ PATH: "b", HTTPS_PROXY: "ours" });
  expect(withOneSpelling(env, "darwin")).toEqual(env);
});

test("on Windows, an agent's `env` finds a variable in any letter case", () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => platform.mockRestore());
  expect(expand("${PATH};${home}", { Path: "a", HOME: "b" })).toBe("a;b");
});

test("on Windows, Python is told that its pipes are UTF-8, unless the user has said otherwise", () => {
  expect(encodingVariables({}, "win32")).toEqual({ PYTHONIOENCODING: "utf-8" });
  expect(encodingVariables({ PYTHONIOENCODING: "cp932" }, "win32")).toEqual({});
  expect(encodingVariables({}, "linux")).toEqual({});
});

test("Node finds a preload whose path has backslashes and spaces", async () => {
  const name = String.raw`C:\Users\Mina O\new\preload.cjs`;
  const nodePreload = join(folder({ [name]: 'console.log("preloaded")' }), name);
  const access = { url: "http://127.0.0.1:1", hosts: [], own: [], trust: { nodePreload } };
  const { NODE_OPTIONS } = interceptionVariables(access, {});
  expect((await program(process.execPath, ["-e", ""], { env: { NODE_OPTIONS } })).stdout).toBe("preloaded\n");
});

test.each([
  [win32, String.raw`C:\app\.faultgate\runs\a`, String.raw`c:\app\src\agent.mjs`, "../../../src/agent.mjs"],
  [win32, String.raw`C:\Temp\a`, String.raw`D:\app`, "D:/app"],
  [win32, String.raw`C:\Temp\a`, String.raw`\\files\share\app`, "//files/share/app"],
  [posix, "/var/folders/a", "/Users/mina/app", "/Users/mina/app"],
  [posix, "/app/runs/a", "/app", "../.."],
  [posix, "/app", "/app", "."],
])("a saved path leads back to its file (%#)", (paths, dir, path, saved) => {
  expect(pathFrom(dir, path, paths)).toBe(saved);
  expect(paths.relative(paths.resolve(dir, saved), path)).toBe("");
});

test("exec passes on only the signals that the command would not get by itself", () => {
  expect(signalsFor("win32", false)).toEqual({ caught: ["SIGINT", "SIGBREAK", "SIGHUP"], passedOn: [] });
  expect(signalsFor("darwin", true).passedOn).not.toContain("SIGINT");
  expect(signalsFor("darwin", false).passedOn).toContain("SIGINT");
});

test("the shell and the CA's folder are the platform's own", () => {
  expect([defaultShell({}, "win32"), defaultShell({ MSYSTEM: "MINGW64" }, "win32")]).toEqual([
    "powershell",
    "sh",
  ]);
  expect(defaultCaDir({}, "darwin")).toBe(join(homedir(), "Library/Caches/faultgate"));
  expect(defaultCaDir({ LOCALAPPDATA: "local" }, "win32")).toBe(join("local", "faultgate"));
});

test("every file of the repository can be checked out on macOS and Windows", () => {
  const files = execFileSync("git", ["ls-files", "-z"], { cwd: ROOT, encoding: "utf8" }).split("\0");
  expect(
    files.filter((file) => /[<>:"|?*\\]|[. ](\/|$)|(^|\/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)/i.test(file)),
  ).toEqual([]);
  expect(new Set(files.map((file) => file.toLowerCase())).size).toBe(files.length);
});

// These test the last commit, as a user would get it.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { ROOT } from "../../support/cli.ts";
import { actionRun } from "../adoption/action-runner.ts";
import { schemaNamedIn } from "../adoption/editor.ts";

const scratch = mkdtempSync(join(tmpdir(), "faultgate-install-"));
const clone = join(scratch, "fresh clone");
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(package|lifecycle)|^npm_config_local_prefix/.test(name),
);
const env = { ...Object.fromEntries(inherited), FAULTGATE_CA_DIR: join(scratch, "ca"), TMPDIR: scratch };
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
const offline = (cwd, ...command) =>
  run(cwd, process.execPath, join(ROOT, "test/support/isolated.mjs"), ...command);
const DEMO = /3 scenarios: 3 failed.*3 scenarios: 3 passed/s;

test("in a fresh clone, the action and the demo set themselves up", () => {
  run(scratch, "git", "clone", "--quiet", ROOT, clone);
  // Setting up, which the action and `npm run demo` share, needs the registry. The rest must not have the network.
  const inputs = { scenarios: "scenarios/tools/1-success.yaml" };
  const { code, summary, log } = actionRun(inputs, {
    workspace: clone,
    actionPath: clone,
    env,
    offline: ["run"],
  });
  expect(code, log).toBe(0);
  expect(summary).toContain("1 scenario: 1 passed");
  expect(offline(clone, "npm", "run", "demo")).toMatch(DEMO);
  expect(run(clone, "git", "status", "--porcelain")).toBe("");
});

function packed() {
  run(clone, "npm", "pack");
  return join(
    clone,
    readdirSync(clone).find((name) => name.endsWith(".tgz")),
  );
}

test.each([
  ["npm pack", packed],
  ["a git URL", () => `git+${pathToFileURL(ROOT)}`],
])("installed from %s, demo, init, run and the library work", (name, source) => {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  run(project, "npm", "install", "--save-dev", source());
  const faultgate = (...args) => offline(project, join(project, "node_modules/.bin/faultgate"), ...args);
  expect(faultgate("demo")).toMatch(DEMO);
  faultgate("init");
  expect(schemaNamedIn(join(project, "scenarios/reply-once.yaml")).title).toBe("faultgate scenario");
  expect(schemaNamedIn(join(project, "faultgate.config.yaml")).title).toBe("faultgate config");
  expect(faultgate("run")).toContain("1 scenario: 1 passed");

  const script = `import { createWorld, Gateway } from "faultgate";
    const gateway = new Gateway(createWorld());
    const { linear } = await gateway.start();
    console.log(await (await fetch(linear, { method: "POST", body: '{"query":"{ teams { nodes { key } } }"}' })).text());
    await gateway.stop();`;
  expect(offline(project, process.execPath, "--input-type=module", "-e", script)).toContain('"key":"ENG"');
});

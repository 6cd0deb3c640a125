// These tests install the last commit, as a user would get it.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { has, ROOT } from "../../support/cli.ts";
import { schemaNamedIn } from "../../support/editor.ts";
import { actionRun } from "../adoption/action-runner.ts";

const PYTHON = process.env.FAULTGATE_TEST_PYTHON ?? "python3";
const DEMO = /3 scenarios: 3 failed.*3 scenarios: 3 passed/s;
const SDKS = ["@slack/web-api", "node-zendesk"];
const { devDependencies } = JSON.parse(fs.readFileSync(join(ROOT, "package.json"), "utf8"));

const scratch = fs.mkdtempSync(join(tmpdir(), "faultgate-install-"));
const clone = join(scratch, "fresh clone");
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(package|lifecycle)|^npm_config_local_prefix|^PYTHONDONTWRITEBYTECODE$/.test(name),
);
const env = { ...Object.fromEntries(inherited), FAULTGATE_CA_DIR: join(scratch, "ca"), TMPDIR: scratch };
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
const offline = (cwd, ...command) =>
  run(cwd, process.execPath, join(ROOT, "test/support/isolated.mjs"), ...command);
const faultgate = (project, ...args) =>
  offline(project, join(project, "node_modules/.bin/faultgate"), ...args);

function installInNewProject(...packages) {
  const project = fs.mkdtempSync(join(scratch, "a project "));
  fs.writeFileSync(join(project, "package.json"), "{}");
  run(project, "npm", "install", "--save-dev", ...packages);
  return project;
}

/** A folder's time changes too when a file is made in it and removed again. */
function listModifiedTimes(dir) {
  const names = [".", ...fs.readdirSync(dir, { recursive: true })];
  return Object.fromEntries(names.map((name) => [name, fs.lstatSync(join(dir, name)).mtimeMs]));
}

let firstAction;
let tarball;
beforeAll(() => {
  run(scratch, "git", "clone", "--quiet", ROOT, clone);
  // Setting up, which the action and `npm run demo` share, needs the registry. The rest must not have the network.
  const inputs = { scenarios: "scenarios/tools/1-success.yaml" };
  firstAction = actionRun(inputs, { workspace: clone, actionPath: clone, env, offline: ["run"] });
  expect(firstAction.code, firstAction.log).toBe(0);
  tarball = join(clone, run(clone, "npm", "pack", "--silent").trim());
});

test("in a fresh clone, the action and the demo set themselves up", () => {
  expect(firstAction.summary).toContain("1 scenario: 1 passed");
  expect(offline(clone, "npm", "run", "demo")).toMatch(DEMO);
  expect(run(clone, "git", "status", "--porcelain")).toBe("");
});

describe.each([
  ["npm pack", () => tarball],
  ["a git URL", () => `git+${pathToFileURL(ROOT)}`],
])("installed from %s", (_name, getSource) => {
  let project;
  let installed;
  let timesAtInstall;
  beforeAll(() => {
    project = installInNewProject(getSource());
    installed = join(project, "node_modules/faultgate");
    timesAtInstall = listModifiedTimes(installed);
  });

  test("demo, init, run and the library work, and write nothing into the package", () => {
    const demo = faultgate(project, "demo");
    expect(demo).toMatch(DEMO);
    expect(demo).toContain(`The agents and scenarios are in ${join(installed, "scenarios/refunds")}\n`);
    faultgate(project, "init");
    expect(schemaNamedIn(join(project, "scenarios/reply-once.yaml")).title).toBe("faultgate scenario");
    expect(schemaNamedIn(join(project, "faultgate.config.yaml")).title).toBe("faultgate config");
    expect(faultgate(project, "run")).toContain("1 scenario: 1 passed");

    const script = `import { createWorld, Gateway } from "faultgate";
      const gateway = new Gateway(createWorld());
      const { linear } = await gateway.start();
      console.log(await (await fetch(linear, { method: "POST", body: '{"query":"{ teams { nodes { key } } }"}' })).text());
      await gateway.stop();`;
    expect(offline(project, process.execPath, "--input-type=module", "-e", script)).toContain('"key":"ENG"');
    expect(listModifiedTimes(installed)).toEqual(timesAtInstall);
  });

  test.runIf(has(PYTHON, "--version"))("Python caches none of our code in the package", () => {
    faultgate(project, "exec", "--", PYTHON, "-c", "pass");
    expect(listModifiedTimes(installed)).toEqual(timesAtInstall);
  });

  test("the example agents' SDKs are not installed, and the demo's copies come with their licences", () => {
    const folders = run(project, "npm", "ls", "--all", "--parseable").split("\n");
    const licences = fs.readFileSync(join(installed, "dist/assets/demo/LICENSES"), "utf8");
    expect(folders).toContain(installed);
    for (const sdk of SDKS) {
      expect(folders.filter((dir) => dir.endsWith(`node_modules/${sdk}`))).toEqual([]);
      expect(licences).toMatch(new RegExp(`^${sdk} \\d`, "m"));
    }
  });
});

test("the example agents run from node_modules, once their SDKs are installed as the docs say", () => {
  const project = installInNewProject(tarball, ...SDKS.map((sdk) => `${sdk}@${devDependencies[sdk]}`));
  const packs = ["production/05-sdk-retry", "team", "refunds"];
  const paths = packs.map((pack) => `node_modules/faultgate/scenarios/${pack}`);
  expect(faultgate(project, "run", ...paths)).toContain("5 scenarios: 5 passed");
});

test("the published types resolve for a strict TypeScript program, with no types installed but Node's", () => {
  const project = installInNewProject(tarball, `@types/node@${devDependencies["@types/node"]}`);
  fs.copyFileSync(join(ROOT, "test/e2e/install/typed-program.mts"), join(project, "program.mts"));
  const flags = "--noEmit --strict --module nodenext --target es2023 --lib es2023 --types node".split(" ");
  const tsc = join(ROOT, "node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(tsc, [...flags, "program.mts"], { cwd: project, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

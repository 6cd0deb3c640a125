// Runs the shell steps of action.yml the way GitHub's runner does.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parse } from "yaml";
import { ROOT, userEnv } from "../../support/cli.ts";

export const action = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));

/** The steps that are named in `offline` get no network. */
export function actionRun(given, { workspace, actionPath = ROOT, env = userEnv(), offline = [] }) {
  const temp = mkdtempSync(join(tmpdir(), "runner temp "));
  const file = (name, text = "") => {
    writeFileSync(join(temp, name), text);
    return join(temp, name);
  };
  const inputs = Object.entries(action.inputs).map(([name, input]) => [name, given[name] ?? input.default]);
  const context = { inputs: Object.fromEntries(inputs), steps: {} };
  const filled = (text) =>
    text.replace(
      /\$\{\{ (\S+) \}\}/g,
      (_all, path) => path.split(".").reduce((at, key) => at?.[key], context) ?? "",
    );
  const allFilled = (pairs) => Object.fromEntries(pairs.map(([name, text]) => [name, filled(text)]));

  const result = { code: 0, log: "", summary: "" };
  for (const step of action.runs.steps.filter(({ run }) => run)) {
    const variables = {
      GITHUB_ACTIONS: "true",
      GITHUB_ACTION_PATH: actionPath,
      GITHUB_WORKSPACE: workspace,
      GITHUB_OUTPUT: file(`${step.id}.output`),
      GITHUB_STEP_SUMMARY: file(`${step.id}.summary`),
      RUNNER_TEMP: temp,
    };
    const [command, ...args] = [
      ...(offline.includes(step.id) ? [process.execPath, join(ROOT, "test/support/isolated.mjs")] : []),
      ...[step.shell, "--noprofile", "--norc", "-eo", "pipefail", file(`${step.id}.sh`, step.run)],
    ];
    const { status, stdout, stderr } = spawnSync(command, args, {
      cwd: resolve(workspace, filled(step["working-directory"])),
      env: { ...env, ...variables, ...allFilled(Object.entries(step.env ?? {})) },
      encoding: "utf8",
    });
    const outputs = [...readFileSync(variables.GITHUB_OUTPUT, "utf8").matchAll(/^(.+?)=(.*)$/gm)];
    context.steps[step.id] = { outputs: Object.fromEntries(outputs.map(([, name, value]) => [name, value])) };
    result.code = status;
    result.log += stdout + stderr;
    result.summary += readFileSync(variables.GITHUB_STEP_SUMMARY, "utf8");
    if (status !== 0) break;
  }
  const outputs = allFilled(Object.entries(action.outputs).map(([name, { value }]) => [name, value]));
  return { ...result, outputs };
}

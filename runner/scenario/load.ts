import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { CONFIG_FILES, type Config, loadConfig } from "./config.ts";
import { awaitEach, failInFile, fieldOf, inputOf, readEach, UsageError } from "./input.ts";
import { readScenario, type Scenario } from "./scenario.ts";
import { readYaml } from "./yaml-input.ts";

const SKIPPED = /^([_.]|node_modules$|package.*\.json$)/;

/** `visited` keeps a symbolic link from leading in a circle, and a file that is named twice from running twice. */
function filesAt(path: string, config: Config, visited: Set<string>): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) failInFile({ file: path }, "there is no such file or folder");
  const real = realpathSync(path);
  if (visited.has(real)) return [];
  visited.add(real);
  if (!stats.isDirectory()) return [path];
  const isConfig = (name: string): boolean =>
    CONFIG_FILES.includes(name) || resolve(path, name) === resolve(config.file ?? "");
  return readdirSync(path)
    .sort()
    .filter((name) => !SKIPPED.test(name) && !isConfig(name))
    .filter(
      (name) =>
        /\.(ya?ml|json)$/i.test(name) || statSync(join(path, name), { throwIfNoEntry: false })?.isDirectory(),
    )
    .flatMap((name) => filesAt(join(path, name), config, visited));
}

async function scenariosIn(file: string, config: Config): Promise<Scenario[]> {
  const { inputs, warnings } = readYaml(file);
  if (inputs.length === 0)
    failInFile(
      { file, line: 1, column: 1 },
      "this file holds no scenario. Start its name with _ to have it skipped.",
    );
  const source = { file, warnings: [...config.warnings, ...warnings] };
  return awaitEach(inputs, async (input, index) => {
    const scenario = await readScenario(input, source, config.defaults);
    return inputs.length > 1 && !input.fields?.has("name")
      ? { ...scenario, name: `${scenario.name} ${index + 1}` }
      : scenario;
  });
}

export interface LoadOptions {
  /** The config file, or `false` for none. By default, the one in the current folder. */
  config?: string | false;
}

/** Reads files and folders; with none, the config's `scenarios`. Rejects with every mistake and its place. */
export async function loadScenarios(
  paths: string | readonly string[] = [],
  options: LoadOptions = {},
): Promise<Scenario[]> {
  const config = await loadConfig(options.config);
  const given = [paths].flat();
  const places = given.length > 0 ? given : config.scenarios;
  const none = new UsageError(
    `no scenario found in ${places.join(", ")}. Name a file or folder, or start one with \`faultgate init\`.`,
  );
  if (given.length === 0 && !config.file && !statSync("scenarios", { throwIfNoEntry: false })) throw none;
  const visited = new Set<string>();
  const files = readEach(places, (path) => filesAt(path, config, visited)).flat();
  if (files.length === 0) throw none;
  return (await awaitEach(files, (file) => scenariosIn(file, config))).flat();
}

/** What a live world is built from: the file's one scenario, or with no file the config's defaults. */
export async function loadLiveScenario(
  file: string | undefined,
  options: LoadOptions = {},
): Promise<Scenario> {
  if (file === undefined) {
    const { defaults, warnings } = await loadConfig(options.config);
    // These may name things that only a scenario's own seed has, and a live world does not use them.
    for (const key of ["assert", "turns", "settle", "presets"]) defaults.fields?.delete(key);
    if (!fieldOf(fieldOf(defaults, "agent"), "webhooks")) defaults.fields?.delete("agent");
    return readScenario(inputOf({}), { file: "default", warnings }, defaults);
  }
  const [scenario, ...others] = (await loadScenarios(file, options)) as [Scenario, ...Scenario[]];
  if (others.length === 0) return scenario;
  const note = `${file} holds ${others.length + 1} scenarios; the first, "${scenario.name}", is used`;
  return { ...scenario, source: { ...scenario.source, warnings: [...scenario.source.warnings, note] } };
}

// Starting a program differs between Windows and the other platforms. The platform is a parameter, for tests.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";

/**
 * On Windows, `npx` and whatever npm installs are .cmd files, which Node neither finds nor starts. cross-spawn
 * does, and quotes their arguments for cmd.exe.
 */
export function spawnerFor(platform = process.platform): typeof spawn {
  return platform === "win32" ? createRequire(import.meta.url)("cross-spawn") : spawn;
}

/** Windows takes `Path` and `PATH` for one variable, but a copy of the environment does not. */
export function variableName(name: string, platform = process.platform): string {
  return platform === "win32" ? name.toUpperCase() : name;
}

/** Gives a copy in which each variable has one name. Of two spellings, the later wins. */
export function withOneSpelling<Value>(
  env: Record<string, Value>,
  platform = process.platform,
): Record<string, Value> {
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [variableName(name, platform), value]),
  );
}

/** Turns and output are UTF-8, but on Windows Python takes a pipe to be in the machine's old code page. */
export function encodingVariables(
  inherited: NodeJS.ProcessEnv,
  platform = process.platform,
): Record<string, string> {
  return platform === "win32" && !inherited.PYTHONIOENCODING ? { PYTHONIOENCODING: "utf-8" } : {};
}

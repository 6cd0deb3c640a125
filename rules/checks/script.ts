import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { isRecord, show } from "../match/values.ts";
import { defineCheck, type Finding } from "./check.ts";

const TIMEOUT_MS = 60_000;

function findingOf(result: unknown): Finding {
  if (typeof result === "string") return { passed: false, detail: result };
  const message = isRecord(result) && typeof result.message === "string" ? result.message : undefined;
  const passed = result === true || (isRecord(result) && result.ok === true);
  return { passed, detail: message ?? `the script returned ${show(result)}` };
}

/** `script` is an absolute path by now: whoever read the file resolved it. */
export const script = defineCheck({
  key: "script",
  fields: { script: z.string() },
  describe: (spec) => `${basename(spec.script)} holds`,
  async evaluate(spec, evidence) {
    let check: (facts: object) => unknown;
    try {
      check = (await import(pathToFileURL(spec.script).href)).default;
      if (typeof check !== "function") throw new Error("its default export is not a function");
    } catch (error) {
      // A script that cannot start says nothing about the agent.
      const detail = `${spec.script} could not be loaded: ${(error as Error).message}`;
      return { passed: false, detail, inconclusive: true };
    }
    const { calls, effects, state, deliveries: turns } = evidence;
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<Finding>((resolve) => {
      const detail = `${spec.script} did not finish in ${TIMEOUT_MS / 1000} s`;
      timer = setTimeout(resolve, TIMEOUT_MS, { passed: false, detail, inconclusive: true });
    });
    try {
      const result = check(structuredClone({ calls, effects, state, turns }));
      return await Promise.race([Promise.resolve(result).then(findingOf), late]);
    } catch (error) {
      return {
        passed: false,
        detail: `the script threw: ${error instanceof Error ? error.message : show(error)}`,
      };
    } finally {
      clearTimeout(timer);
    }
  },
});

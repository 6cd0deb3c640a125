import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { isRecord, show } from "../../match/values.ts";
import { defineCheck, type Finding, fail, inconclusive, mergeCitations } from "../check.ts";
import type { Evidence } from "../evidence.ts";

const TIMEOUT_MS = 60_000;

/** Only the script knows which records it objects to, so it may return their `seq` numbers as `cites`. */
function toFinding(result: unknown, evidence: Evidence): Finding {
  if (typeof result === "string") return fail(result);
  const { ok, message, cites }: Fields = isRecord(result) ? result : { ok: result };
  const detail = typeof message === "string" ? message : `the script returned ${show(result)}`;
  if (ok === true) return { passed: true, detail };
  const entries = [cites]
    .flat()
    .filter((seq): seq is number => typeof seq === "number" && seq in evidence.entries);
  return { passed: false, detail, cites: mergeCitations([{ entries }]) };
}

/** The scenario loader has already made `script` an absolute path. */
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
      return inconclusive(`${spec.script} could not be loaded: ${(error as Error).message}`);
    }
    const { calls, effects, state, deliveries: turns } = evidence;
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<Finding>((resolve) => {
      const detail = `${spec.script} did not finish in ${TIMEOUT_MS / 1000} s`;
      timer = setTimeout(resolve, TIMEOUT_MS, inconclusive(detail));
    });
    try {
      const result = check(structuredClone({ calls, effects, state, turns }));
      return await Promise.race([
        Promise.resolve(result).then((value) => toFinding(value, evidence)),
        timeout,
      ]);
    } catch (error) {
      return fail(`the script threw: ${error instanceof Error ? error.message : show(error)}`);
    } finally {
      clearTimeout(timer);
    }
  },
});

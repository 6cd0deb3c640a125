import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";

export const RUN_VARIABLES = [
  "FAULTGATE_SEED",
  "FAULTGATE_AGENT",
  "FAULTGATE_RUN_ID",
  "FAULTGATE_STATE_DIR",
] as const;
type RunVariables = Record<Exclude<(typeof RUN_VARIABLES)[number], "FAULTGATE_AGENT">, string>;

/** The variables that belong to one run. `release` removes the state folder, as this process's end would. */
export function runVariables(seed: string): { variables: RunVariables; release(): void } {
  const stateDir = mkdtempSync(join(tmpdir(), "faultgate-state-"));
  const remove = (): void => rmSync(stateDir, { recursive: true, force: true, maxRetries: 3 });
  const forget = onExit(remove, { alwaysLast: true });
  return {
    variables: {
      FAULTGATE_SEED: seed,

      FAULTGATE_RUN_ID: randomUUID(),
      FAULTGATE_STATE_DIR: stateDir,
    },
    release() {
      forget();
      remove();
    },
  };
}

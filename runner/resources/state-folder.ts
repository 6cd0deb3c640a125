import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import type { RunResource, StartedResource } from "./resource.ts";

/** Makes an empty folder for the agents' own files. It is removed even if this process is interrupted. */
export function createStateFolder(): StartedResource {
  const dir = mkdtempSync(join(tmpdir(), "faultgate-state-"));
  const remove = (): void => rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  const cancelOnExit = onExit(remove, { alwaysLast: true });
  return {
    env: { FAULTGATE_STATE_DIR: dir },
    stop() {
      cancelOnExit();
      remove();
    },
  };
}

export const stateFolder: RunResource = { start: createStateFolder };

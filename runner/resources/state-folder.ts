import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import type { RunResource, StartedResource } from "./resource.ts";

/** The folder is removed even if this process is interrupted. */
export function createTemporaryFolder(prefix: string): { dir: string; remove(): void } {
  const dir = mkdtempSync(join(tmpdir(), prefix));
  const remove = (): void => rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  const cancelOnExit = onExit(remove, { alwaysLast: true });
  return {
    dir,
    remove() {
      cancelOnExit();
      remove();
    },
  };
}

/** Makes an empty folder for the agents' own files. */
export function createStateFolder(): StartedResource {
  const { dir, remove } = createTemporaryFolder("faultgate-state-");
  return { env: { FAULTGATE_STATE_DIR: dir }, stop: remove };
}

export const stateFolder: RunResource = { start: createStateFolder };

import { createHash, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** The CA lives in the platform's cache folder, unless `FAULTGATE_CA_DIR` names another. */
export function defaultCaDir(env: NodeJS.ProcessEnv = process.env, platform = process.platform): string {
  if (env.FAULTGATE_CA_DIR) return env.FAULTGATE_CA_DIR;
  if (env.XDG_CACHE_HOME) return join(env.XDG_CACHE_HOME, "faultgate");
  if (platform === "darwin") return join(homedir(), "Library", "Caches", "faultgate");
  if (platform === "win32" && env.LOCALAPPDATA) return join(env.LOCALAPPDATA, "faultgate");
  return join(homedir(), ".cache", "faultgate");
}

export function fingerprint(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 12);
}

function writeIfAbsent(path: string, content: string | Buffer, mode: number): void {
  try {
    writeFileSync(path, content, { mode, flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

/**
 * Writes a file unless it exists. The content appears whole, by a hard link, so when two processes start
 * at once exactly one wins and both go on to read the winner's file.
 */
export async function createOnce(
  path: string,
  createContent: () => Promise<string | Buffer> | string | Buffer,
  mode = 0o644,
): Promise<string> {
  if (existsSync(path)) return path;
  const content = await createContent();
  mkdirSync(dirname(path), { recursive: true });
  const tempPath = `${path}.${randomUUID()}.tmp`;
  writeFileSync(tempPath, content, { mode });
  try {
    linkSync(tempPath, path);
  } catch {
    // Either another process won, or this file system has no hard links.
    writeIfAbsent(path, content, mode);
  } finally {
    // On Windows a virus scanner may hold a new file for a moment. Node retries only with `recursive`.
    rmSync(tempPath, { recursive: true, maxRetries: 5 });
  }
  return path;
}

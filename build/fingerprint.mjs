import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

function listFiles(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => listFiles(join(path, name)));
}

/** Hashes everything that a build is made from, so that unchanged sources are not built twice. */
export function hashBuildInputs() {
  const { include } = JSON.parse(readFileSync("tsconfig.json", "utf8"));
  const inputs = [...include, "scenarios/refunds", "tsconfig.json", "package.json", "package-lock.json"];
  const hash = createHash("sha256");
  for (const file of inputs.flatMap(listFiles)) {
    const content = readFileSync(file);
    hash.update(`${file}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex");
}

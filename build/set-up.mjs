// Brings a checkout to a runnable state, so that `npm run demo` and `npm test` need no step before them.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

function changedAt(path) {
  return statSync(new URL(`../${path}`, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

const installed =
  changedAt("node_modules/typescript") > 0 &&
  changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");

if (!installed) {
  console.error("Installing dependencies…");
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error", {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
}
await import("./build.mjs");

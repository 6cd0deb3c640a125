// Brings a checkout to a runnable state, so that `npm run demo` and `npm test` need no step before them.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

function getModifiedTime(path) {
  return statSync(new URL(`../${path}`, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

const isInstalled =
  getModifiedTime("node_modules/typescript") > 0 &&
  getModifiedTime("node_modules/.package-lock.json") >= getModifiedTime("package-lock.json");

if (!isInstalled) {
  console.error("Installing dependencies…");
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error", {
    cwd: new URL("..", import.meta.url),
    stdio: ["ignore", 2, 2],
  });
}
await import("./build.mjs");

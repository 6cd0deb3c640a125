// Compiles the source into dist/, copies what is not TypeScript, derives Linear's schema, and bundles it and the page.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundle } from "./bundle.mjs";
import { fingerprintOf } from "./fingerprint.mjs";
import { bundlePage, PAGE } from "./page.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
const assets = ["gateway/launch/python/sitecustomize.py", "cli/starter"];

function node(...args) {
  execFileSync(process.execPath, args, { cwd: root, stdio: "inherit" });
}

async function build() {
  rmSync(join(root, "dist"), { recursive: true, force: true });
  node(join(typescript, "bin", "tsc"));
  node(join(typescript, "bin", "tsc"), "--project", PAGE);
  for (const asset of assets) cpSync(join(root, asset), join(root, "dist", asset), { recursive: true });
  node("dist/build/linear-schema.js");
  await Promise.all([bundlePage(root), bundle(join(root, "dist")), import("../dist/build/json-schema.js")]);
  chmodSync(join(root, "dist/cli/main.js"), 0o755);
}

const stamp = join(root, "dist/build/fingerprint");
const fingerprint = fingerprintOf(root);
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== fingerprint) {
  await build();
  writeFileSync(stamp, fingerprint);
}

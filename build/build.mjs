// Builds dist/: the bundled command and library, their types, and the files that they read at run time.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundlePackage, bundlePreload, importSource } from "./bundle.mjs";
import { fingerprintOf } from "./fingerprint.mjs";
import { bundlePage } from "./page.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));

/** A fake that needs generated files has a `build/index.ts`, which writes them into the folder that it is given. */
async function buildFakeAssets() {
  for (const name of readdirSync("fakes").filter((one) => existsSync(`fakes/${one}/build/index.ts`))) {
    mkdirSync(`dist/assets/${name}`, { recursive: true });
    (await importSource(`fakes/${name}/build/index.ts`)).writeAssets(`dist/assets/${name}`);
  }
}

/** These are the schemas that `faultgate init` points editors to. */
async function writeJsonSchemas() {
  const { jsonSchemas } = await importSource("runner/scenario/json-schema/format.ts");
  mkdirSync("dist/schema");
  for (const [name, schema] of Object.entries(jsonSchemas()))
    writeFileSync(`dist/schema/${name}.json`, `${JSON.stringify(schema)}\n`);
}

async function build() {
  rmSync("dist", { recursive: true, force: true });
  execFileSync(process.execPath, [join(typescript, "bin", "tsc")], { stdio: "inherit" });
  cpSync("runner/launch/python/sitecustomize.py", "dist/assets/python/sitecustomize.py");
  cpSync("cli/templates", "dist/assets/templates", { recursive: true });
  await Promise.all([bundlePackage(), bundlePreload(), bundlePage(), buildFakeAssets(), writeJsonSchemas()]);
  chmodSync("dist/cli/main.js", 0o755);
}

process.chdir(root);
const stamp = "dist/fingerprint";
const fingerprint = fingerprintOf(root);
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== fingerprint) {
  await build();
  writeFileSync(stamp, fingerprint);
}

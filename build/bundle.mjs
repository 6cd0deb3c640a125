// Node takes longer to find our hundreds of modules than to run them, so the command and the library load from a
// few bundled files. Dependencies stay outside, and the single modules stay for their types and for tests.
import { writeFileSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { build } from "rolldown";

export async function bundle(dist) {
  const dir = join(dist, "bundle");
  /** A module finds its assets beside the place where it was compiled to. */
  const keepAddresses = {
    name: "keep-addresses",
    transform(code, file) {
      const address = JSON.stringify(relative(dir, file).replaceAll(sep, "/"));
      return code.replaceAll("import.meta.url", `new URL(${address}, import.meta.url)`);
    },
  };
  await build({
    cwd: dist,
    input: { cli: "./cli/main.js", library: "./index.js" },
    platform: "node",
    external: (name) => !name.startsWith(".") && !isAbsolute(name),
    plugins: [keepAddresses],
    output: { dir, format: "esm", keepNames: true },
  });
  writeFileSync(join(dist, "index.js"), 'export * from "./bundle/library.js";\n');
  writeFileSync(join(dist, "cli/main.js"), '#!/usr/bin/env node\nimport "../bundle/cli.js";\n');
}

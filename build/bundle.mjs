// Node takes longer to find our hundreds of modules than to run them, so the command and the library load from a
// few bundled files. The single modules stay for their types and for tests.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { build } from "rolldown";
import { adapt } from "./adapt.mjs";

/** Loaded at every start. The others are loaded on first use, from wherever npm has put them. */
const INLINED =
  /^(zod|yaml|commander|sorted-btree|entities|find-my-way|dns-packet|signal-exit|matcher|proxy-from-env|fastest-levenshtein)(\/|$)/;

const HASHED = "[name]-[hash].cjs";

export function licencesOf(chunks) {
  const files = chunks.flatMap(({ moduleIds = [] }) => moduleIds);
  const packages = new Set(
    files.flatMap((file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? []),
  );
  return [...packages].sort().map((dir) => {
    const { name, version } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
    const licence = readdirSync(dir).find((file) => /^licen[cs]e/i.test(file));
    return `${name} ${version}\n\n${readFileSync(join(dir, licence), "utf8")}`;
  });
}

export async function bundle(dist) {
  const dir = join(dist, "bundle");
  /** A module finds its assets beside the place where it was compiled to. */
  const keepAddresses = {
    name: "keep-addresses",
    transform(code, file) {
      if (!file.startsWith(dist)) return null;
      const address = JSON.stringify(relative(dir, file).replaceAll(sep, "/"));
      return code.replaceAll("import.meta.url", `new URL(${address}, import.meta.url)`);
    },
  };
  const { output } = await build({
    cwd: dist,
    input: { cli: "./cli/main.js", library: "./index.js" },
    platform: "node",
    external: (name, importer = "") =>
      !(name.startsWith(".") || isAbsolute(name) || INLINED.test(name) || !importer.startsWith(dist)),
    plugins: [keepAddresses, adapt],
    output: {
      dir,
      format: "cjs",
      strict: true,
      entryFileNames: HASHED,
      chunkFileNames: HASHED,
      keepNames: true,
      minify: false,
    },
  });
  writeFileSync(join(dir, "LICENSES"), licencesOf(output).join("\n\n"));
  copyFileSync(new URL("load.cjs", import.meta.url), join(dir, "load.cjs"));
  const [cli, library] = ["cli", "library"].map((name) =>
    output.find((one) => one.isEntry && one.name === name),
  );
  writeFileSync(
    join(dist, "index.js"),
    `import load from "./bundle/load.cjs";\nexport const { ${library.exports.join(", ")} } = load("./${library.fileName}");\n`,
  );
  writeFileSync(
    join(dist, "cli/main.js"),
    `#!/usr/bin/env node\nimport load from "../bundle/load.cjs";\nload("./${cli.fileName}");\n`,
  );
}

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { PACKAGE_ROOT } from "../../gateway/version.ts";

/**
 * Gives the comment that points an editor from `file` to a schema. A path into the project's node_modules works for
 * everyone who checks the project out. The fallback is a file URL, since the comment can hold no space.
 */
export function schemaLine(file: string, name: "scenario" | "config"): string {
  const schema = `dist/schema/${name}.json`;
  const folder = dirname(resolve(file));
  // require.resolve would follow links into a package manager's store, where paths hold a version.
  const installed = createRequire(resolve(file))
    .resolve.paths("faultgate")
    ?.filter((modules) => join(folder, sep).startsWith(join(dirname(modules), sep)))
    .map((modules) => join(modules, "faultgate", schema))
    .find((path) => existsSync(path));
  const address = installed
    ? relative(folder, installed).replaceAll(sep, "/")
    : new URL(schema, PACKAGE_ROOT);
  return `# yaml-language-server: $schema=${address}\n`;
}

import { readFileSync } from "node:fs";

/** The package finds its own folder by name, so this holds both in the source and in the bundle. */
export const PACKAGE_ROOT = new URL(".", import.meta.resolve("faultgate/package.json"));

export const VERSION: string = JSON.parse(
  readFileSync(new URL("package.json", PACKAGE_ROOT), "utf8"),
).version;

import { readFileSync } from "node:fs";

/** The installed package's folder, from `dist/gateway/`. */
export const PACKAGE_ROOT = new URL("../../", import.meta.url);

export const VERSION: string = JSON.parse(
  readFileSync(new URL("package.json", PACKAGE_ROOT), "utf8"),
).version;

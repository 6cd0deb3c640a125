import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

/** The schema that an editor finds through a file's first line. */
export function schemaNamedIn(file) {
  const [, address] = /^# yaml-language-server: \$schema=(\S+)\n/.exec(readFileSync(file, "utf8"));
  return JSON.parse(readFileSync(new URL(address, pathToFileURL(file)), "utf8"));
}

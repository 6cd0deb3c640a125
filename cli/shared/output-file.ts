import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { UsageError } from "../../runner/scenario/parsing/input.ts";

/** Writes a file and its folders. With the flag "wx", a file that exists already is an error. */
export function writeOutputFile(file: string, text: string, flag: "w" | "wx" = "w"): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag });
  } catch (error) {
    throw new UsageError(`cannot write ${file}: ${(error as Error).message}`);
  }
}

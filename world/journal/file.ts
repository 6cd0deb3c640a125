import type { Entry } from "./entry.ts";

const FORMAT = "faultgate-journal";
const VERSION = 1;

/** Writes JSON lines: a header that names the format, then one entry a line. */
export function formatJournal(entries: readonly Entry[]): string {
  return [{ format: FORMAT, version: VERSION }, ...entries]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join("");
}

export class JournalError extends Error {}

/** `source` names the text in errors. */
export function parseJournal(text: string, source: string): Entry[] {
  const [header, ...entries] = text
    .trimEnd()
    .split("\n")
    .map((line, index) => {
      try {
        return JSON.parse(line);
      } catch {
        throw new JournalError(`${source}:${index + 1}: this line is not JSON, so the journal is damaged`);
      }
    });
  if (header?.format !== FORMAT || entries[0]?.type !== "seed") {
    throw new JournalError(`${source}:1: this is not a faultgate journal`);
  }
  if (header.version > VERSION) {
    throw new JournalError(`${source}:1: format version ${header.version} needs a newer faultgate`);
  }
  const gap = entries.findIndex((entry, index) => entry?.seq !== index);
  if (gap >= 0)
    throw new JournalError(`${source}:${gap + 2}: entry ${gap} is missing, so the journal is damaged`);
  return entries;
}

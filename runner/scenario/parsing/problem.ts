// A user's mistake as data. The live page uses this file too, so it imports no code.
import type { Path } from "../../../rules/match/spec-error.ts";

export interface FilePosition {
  file: string;
  line?: number;
  column?: number;
}

export interface Problem {
  /** The keys and indexes that lead to the faulty value. It is empty if no one value is at fault. */
  path: Path;
  message: string;
  position?: FilePosition;
}

/** Starts the message with `file:line:column`, or with a path such as `faults[0].op` if there is no file. */
export function formatProblem({ path, message, position }: Problem): string {
  const steps = path.map((step, index) => {
    if (typeof step === "number") return `[${step}]`;
    return index > 0 ? `.${step}` : step;
  });
  const location = position
    ? [position.file, position.line, position.column].filter(Boolean).join(":")
    : steps.join("");
  return location ? `${location}: ${message}` : message;
}

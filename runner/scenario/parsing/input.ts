import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { toSnakeCase } from "../../../rules/match/nearest.ts";
import { type Path, SpecError } from "../../../rules/match/spec-error.ts";
import { isRecord } from "../../../rules/match/values.ts";
import { LimitError, Refusal, ServiceError } from "../../../world/failure.ts";
import { type FilePosition, formatProblem, type Problem } from "./problem.ts";

/** One or more mistakes of the user's, found before any agent starts. A string is a problem with no location. */
export class UsageError extends Error {
  readonly problems: Problem[];

  constructor(...given: (Problem | string)[]) {
    const problems = given.map((one) => (typeof one === "string" ? { path: [], message: one } : one));
    super(problems.map(formatProblem).join("\n"));
    this.problems = problems;
  }
}

/** An unchecked value from a file, a request or a library call, which remembers where it was written. */
export interface Input {
  /** The path is built on demand, because a seed may hold a million values and few are ever reported. */
  path(): Path;
  position?: FilePosition;
  /** The position of the value's key, if it is a field of a map. */
  keyPosition?: FilePosition;
  /** The folder that relative file paths in the value start from. */
  dir: string;
  fields?: Map<string, Input>;
  items?: Input[];
  value?: unknown;
  /** The text of an unquoted YAML scalar, as it was typed. */
  source?: string;
}

/** Counts a long string as extra values, so that the limits on copies also bound their memory. */
export function textWeight(value: unknown): number {
  return typeof value === "string" ? Math.floor(value.length / 1000) : 0;
}

export function fail({ path, position }: Pick<Input, "path" | "position">, message: string): never {
  throw new UsageError({ path: path(), message, position });
}

export function failAtKey({ path, position, keyPosition }: Input, message: string): never {
  return fail({ path, position: keyPosition ?? position }, message);
}

export function failInFile(position: FilePosition, message: string): never {
  throw new UsageError({ path: [], message, position });
}

/** Wraps a plain value. `root` is the path that the value itself has in error messages. */
export function inputOf(value: unknown, ...root: Path): Input {
  const dir = process.cwd();
  const wrap = (part: unknown, path: Input["path"]): Input => {
    const child = (inner: unknown, step: Path[number]): Input => wrap(inner, () => [...path(), step]);
    if (Array.isArray(part)) return { path, dir, items: part.map(child) };
    if (!isRecord(part)) return { path, dir, value: part };
    const defined = Object.entries(part).filter(([, field]) => field !== undefined);
    return { path, dir, fields: new Map(defined.map(([key, field]) => [key, child(field, key)])) };
  };
  return wrap(value, () => root);
}

/** Finds a field of a map, whether its key was written in snake_case or in camelCase. */
export function fieldOf(input: Input | undefined, key: string): Input | undefined {
  const found = [...(input?.fields ?? [])].find(([name]) => toSnakeCase(name) === toSnakeCase(key));
  return input?.fields?.get(key) ?? found?.[1];
}

/** Gives the items of a list. A key with nothing after it counts as an empty list. */
export function itemsOf(input: Input | undefined, what: string): Input[] {
  if (!input || input.value === null) return [];
  return input.items ?? fail(input, `expected a list of ${what}, each starting with "- "`);
}

/** Finds the input at `path`, or else the deepest one on the way to it. */
export function locate(input: Input, path: Path): Input {
  const [step, ...rest] = path;
  if (step === undefined) return input;
  const next = typeof step === "number" ? input.items?.[step] : fieldOf(input, step);
  return next ? locate(next, rest) : input;
}

/** Resolves `path` from the folder of the file that holds `input`, and fails if nothing is there. */
export function existingPath(input: Input, path: string): string {
  const absolute = resolve(input.dir, path);
  return existsSync(absolute) ? absolute : fail(input, `there is no such file or folder: ${absolute}`);
}

/** Runs `read`, and turns a mistake that it throws into a `UsageError` located in `input`. */
export function locateErrors<Result>(input: Input, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof ServiceError || error instanceof LimitError || error instanceof Refusal)
      return fail(input, error.message);
    if (!(error instanceof SpecError)) throw error;
    return (error.atKey ? failAtKey : fail)(locate(input, error.path), error.message);
  }
}

/** Reads every item although some are wrong, so that one run of `validate` shows all the mistakes. */
export function readEach<Item, Result>(
  items: Iterable<Item>,
  read: (item: Item, index: number) => Result,
): Result[] {
  const problems = new Map<string, Problem>();
  const results = [...items].flatMap((item, index) => {
    try {
      return [read(item, index)];
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      // Aliases and repeats share their text, so one mistake can be found many times.
      for (const problem of error.problems) problems.set(formatProblem(problem), problem);
      return [];
    }
  });
  if (problems.size > 0) throw new UsageError(...problems.values());
  return results;
}

/** Does what `readEach` does, with an asynchronous `read`. */
export async function readEachAsync<Item, Result>(
  items: readonly Item[],
  read: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  return readEach(await Promise.allSettled(items.map(read)), (outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
}

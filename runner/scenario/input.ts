import { spelling } from "../../rules/match/nearest.ts";
import { type Path, SpecError } from "../../rules/match/spec-error.ts";
import { isRecord } from "../../rules/match/values.ts";
import { LimitError, Refusal, ServiceError } from "../../world/failure.ts";

/** A mistake of the user's, found before any agent starts. Each problem says where it is. */
export class UsageError extends Error {
  readonly problems: string[];

  constructor(...problems: string[]) {
    super(problems.join("\n"));
    this.problems = problems;
  }
}

/** A value from outside, with its place: `file:line:column`, or a dotted path when it is not from a file. */
export interface Input {
  where: string;
  /** Where its key is, in a map. */
  keyWhere?: string;
  /** The folder that its relative paths start from. */
  dir: string;
  fields?: Map<string, Input>;
  items?: Input[];
  value?: unknown;
  /** How an unquoted scalar was typed. */
  source?: string;
}

/** What a long text adds to a count of values, since copies of it take room too. */
export function bulkOf(value: unknown): number {
  return typeof value === "string" ? Math.floor(value.length / 1000) : 0;
}

export function fail(input: Input, message: string): never {
  throw new UsageError(input.where ? `${input.where}: ${message}` : message);
}

export function failAtKey(input: Input, message: string): never {
  return fail({ ...input, where: input.keyWhere ?? input.where }, message);
}

export function inputOf(value: unknown, where = ""): Input {
  const place = { where, dir: process.cwd() };
  if (Array.isArray(value))
    return { ...place, items: value.map((item, index) => inputOf(item, `${where}[${index}]`)) };
  if (!isRecord(value)) return { ...place, value };
  const given = Object.entries(value).filter(([, field]) => field !== undefined);
  return {
    ...place,
    fields: new Map(given.map(([key, field]) => [key, inputOf(field, where ? `${where}.${key}` : key)])),
  };
}

/** A map's field, in either spelling. */
export function fieldOf(input: Input | undefined, key: string): Input | undefined {
  const found = [...(input?.fields ?? [])].find(([name]) => spelling(name) === spelling(key));
  return input?.fields?.get(key) ?? found?.[1];
}

/** A key left empty is an empty list. */
export function itemsOf(input: Input | undefined, what: string): Input[] {
  if (!input || input.value === null) return [];
  return input.items ?? fail(input, `expected a list of ${what}, each starting with "- "`);
}

/** The input at a path, or the deepest one on the way to it. */
export function locate(input: Input, path: Path): Input {
  const [step, ...rest] = path;
  if (step === undefined) return input;
  const next = typeof step === "number" ? input.items?.[step] : fieldOf(input, step);
  return next ? locate(next, rest) : input;
}

/** Runs `read`, and gives the mistakes that it finds their place in `input`. */
export function placed<Result>(input: Input, read: () => Result): Result {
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
  const problems: string[] = [];
  const results = [...items].flatMap((item, index) => {
    try {
      return [read(item, index)];
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.push(...error.problems);
      return [];
    }
  });
  if (problems.length > 0) throw new UsageError(...new Set(problems));
  return results;
}

/** As `readEach`, for reading that has to wait. */
export async function awaitEach<Item, Result>(
  items: readonly Item[],
  read: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  return readEach(await Promise.allSettled(items.map(read)), (outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
}

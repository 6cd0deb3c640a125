import { isDeepStrictEqual } from "node:util";
import { isRecord } from "./values.ts";

export interface Difference {
  path: string;
  from?: unknown;
  to?: unknown;
}

/** Lists the deepest dotted paths at which two values differ. Lists of records are compared item by item. */
export function differences(from: unknown, to: unknown, path = ""): Difference[] {
  if (isDeepStrictEqual(from, to)) return [];
  const areRecordLists = Array.isArray(from) && Array.isArray(to) && [...from, ...to].every(isRecord);
  if (!areRecordLists && !(isRecord(from) && isRecord(to))) return [{ path, from, to }];
  const [before, after] = [new Map(Object.entries(from as object)), new Map(Object.entries(to as object))];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) =>
    differences(before.get(key), after.get(key), path ? `${path}.${key}` : key),
  );
}

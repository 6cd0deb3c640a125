import { z } from "zod";
import { withoutUndefined } from "../../shared/seeding.ts";

export const TEAM_KEY = /^[A-Z][A-Z\d]*$/;
export const IDENTIFIER = /^[A-Z][A-Z\d]*-\d+$/;

export function isUuid(value: unknown): boolean {
  return z.guid().safeParse(value).success;
}

/** Merges the rows of one type, which a trace may refer to by id or by name. A field's first value wins. */
export class Directory<Row extends { id?: string }> {
  readonly rows: Row[] = [];
  private readonly keys: (keyof Row)[];

  constructor(...names: (keyof Row)[]) {
    this.keys = ["id", ...names];
  }

  find(reference: unknown): Row | undefined {
    if (reference === undefined) return undefined;
    return this.rows.find((row) => this.keys.some((key) => row[key] === reference));
  }

  add(row: Row): void {
    const same = new Set(this.keys.flatMap((key) => this.find(row[key]) ?? []));
    const [first = row] = same;
    const merged = [row, ...[...same].reverse()].map(withoutUndefined);
    const at = same.size > 0 ? this.rows.indexOf(first) : this.rows.length;
    const others = this.rows.filter((other) => !same.has(other));
    this.rows.splice(0, this.rows.length, ...others.toSpliced(at, 0, Object.assign({}, ...merged)));
  }

  /** Adds a row that a call only refers to. The reference is stored in `field`, unless it is an id. */
  mention(reference: unknown, field: keyof Row & string): void {
    if (typeof reference !== "string" || reference === "" || this.find(reference)) return;
    const isId = isUuid(reference) || (field === "identifier" && !IDENTIFIER.test(reference));
    this.add({ [isId ? "id" : field]: reference } as Row);
  }
}

import type { Fields } from "../../../world/journal/entry.ts";

/** An entry in one of the scenario's lists, with the comment that goes above it. */
export interface Commented {
  value: Fields;
  comment?: string;
}

export function whereIfAny(where: Fields): { where?: Fields } {
  return Object.keys(where).length > 0 ? { where } : {};
}

import { pastLimit } from "../../world/failure.ts";

const MAX_LENGTH = 16_000;

/** A search's length is limited because every term is tried on every record. */
export function checkSearchLength(query: string): void {
  if (query.length > MAX_LENGTH) throw pastLimit("the search has more characters", MAX_LENGTH);
}

// The access tokens that services have issued. They are rows, so all gateways of a shared world accept the same ones.
import { createHash } from "node:crypto";
import type { Table, Tables } from "./state/table.ts";

export interface Token {
  /** What the token is for, such as `payments.secret_key`. It starts with its service's name. */
  kind: string;
  /** The time on the world's clock from which the token is refused. Without it, the token never expires. */
  expiresAt?: number;
}

/** A row holds only a hash of its token, which therefore never reaches the journal. */
export const tokens: Table<Token & { hash: string }> = { name: "tokens", key: (row) => row.hash };

export function hashToken(value: string): string {
  return createHash("sha256").update(value).digest("hex");
}

export function issuedToken(tables: Tables, value: string): Token | undefined {
  return tables.count(tokens) > 0 ? tables.get(tokens, hashToken(value)) : undefined;
}

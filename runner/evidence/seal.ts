// A receipt holds the hashes of the other files, and ends with a hash of all that comes before it.
import { createHash } from "node:crypto";

const ENDING = / {2}"seal": "([\da-f]{64})"\n}\n$/;

export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Formats a receipt as JSON, with `seal` as its last key. */
export function sealReceipt(receipt: object): string {
  const body = JSON.stringify(receipt, null, 2).replace(/\n}$/, ",\n");
  return `${body}  "seal": "${sha256(body)}"\n}\n`;
}

export function isSealValid(bytes: Buffer): boolean {
  // In latin1 a character is a byte, so the match's index is an offset.
  const ending = ENDING.exec(bytes.toString("latin1"));
  return ending !== null && sha256(bytes.subarray(0, ending.index)) === ending[1];
}

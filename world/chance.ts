import { createHash } from "node:crypto";

/** Randomness that depends only on its seed, so that running a transaction again gives the same ids. */
export class Chance {
  private draws = 0;

  constructor(private seed: string) {}

  /** Makes the draws from here on depend on `text` too. */
  mix(text: string): void {
    this.seed += `:${text}`;
  }

  /** Draws up to 64 hexadecimal digits. */
  hex(length: number): string {
    return createHash("sha256")
      .update(`${this.seed}:${this.draws++}`)
      .digest("hex")
      .slice(0, length);
  }

  /** Draws a number that is at least 0 and less than 1. */
  fraction(): number {
    return Number.parseInt(this.hex(12), 16) / 2 ** 48;
  }

  /** Draws an id in the shape of a version 4 UUID. */
  uuid(): string {
    return this.hex(30).replace(/(.{8})(.{4})(.{3})(.{3})(.{12})/, "$1-$2-4$3-a$4-$5");
  }
}

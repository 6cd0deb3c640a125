// Secrets that an agent gives a vendor to use later, such as a webhook's. A journal holds only their names.
import { createHmac, randomBytes } from "node:crypto";

const salt = randomBytes(16);
const secrets = new Map<string, string>();

/** Gives a name for the secret that tells nothing of it, and that only this process can look up. */
export function conceal(secret: string): string {
  const name = createHmac("sha256", salt).update(secret).digest("hex").slice(0, 24);
  secrets.set(name, secret);
  return name;
}

export function reveal(name: unknown): string | undefined {
  return secrets.get(String(name));
}

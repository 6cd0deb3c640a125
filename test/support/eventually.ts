import { vi } from "vitest";

/** Waits for something that will happen, for long enough that a busy machine cannot fail the test. */
export function eventually(check) {
  return vi.waitFor(check, { timeout: 20_000, interval: 20 });
}

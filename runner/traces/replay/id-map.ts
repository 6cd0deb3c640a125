import { isRecord } from "../../../rules/match/values.ts";
import type { Call } from "../trace.ts";
import { rewritten } from "../../../fakes/models/traces/values.ts";

/** An id that is written into a GraphQL query, and one that is part of a path. */
const QUOTED = /(?<=")[\w-]{5,}(?=")/g;
const IN_PATH = /(?<=\/)\d+(?=[/.?]|$)/g;

/** The fake gives what the agent made other ids than the vendor did, and later calls have to follow. */
export class Ids {
  private readonly ours = new Map<string, unknown>();

  learn(recorded: unknown, given: unknown): void {
    if (!isRecord(recorded) || !isRecord(given)) return;
    for (const [key, value] of Object.entries(recorded)) {
      if (!Object.hasOwn(given, key)) continue;
      const isId = /^(id|ts|identifier)$/.test(key) && typeof value !== "object";
      if (isId && String(value) !== String(given[key])) this.ours.set(String(value), given[key]);
      else this.learn(value, given[key]);
    }
  }

  isMadeUp(value: unknown): boolean {
    return [...this.ours.values()].includes(value);
  }

  follow(call: Call): Call {
    const asText = (id: string): string => String(this.ours.get(id) ?? id);
    const swap = (part: unknown): unknown => {
      if (typeof part === "string") return this.ours.get(part) ?? part.replace(QUOTED, asText);
      return typeof part === "number" ? this.ours.get(String(part)) : undefined;
    };
    if (call.type === "tool") return { ...call, args: rewritten(call.args, swap) };
    return { ...call, url: call.url.replace(IN_PATH, asText), body: rewritten(call.body, swap) };
  }
}

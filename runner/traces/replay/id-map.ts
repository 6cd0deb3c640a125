import { isRecord } from "../../../rules/match/values.ts";
import type { Call } from "../trace.ts";
import { mapDeep } from "../values.ts";

/** These match an id that is written into a GraphQL query, and one that is part of a path. */
const QUOTED_ID = /(?<=")[\w-]{5,}(?=")/g;
const PATH_ID = /(?<=\/)\d+(?=[/.?]|$)/g;

/** The fake gives new records other ids than the vendor did, so later calls in the trace have to be translated. */
export class IdMap {
  private readonly fakeIds = new Map<string, unknown>();

  learn(recorded: unknown, replayed: unknown): void {
    if (!isRecord(recorded) || !isRecord(replayed)) return;
    for (const [key, value] of Object.entries(recorded)) {
      if (!Object.hasOwn(replayed, key)) continue;
      const isId = /^(id|ts|identifier)$/.test(key) && typeof value !== "object";
      if (isId && String(value) !== String(replayed[key])) this.fakeIds.set(String(value), replayed[key]);
      else this.learn(value, replayed[key]);
    }
  }

  isFakeId(value: unknown): boolean {
    return [...this.fakeIds.values()].includes(value);
  }

  translate(call: Call): Call {
    const asText = (id: string): string => String(this.fakeIds.get(id) ?? id);
    const swap = (part: unknown): unknown => {
      if (typeof part === "string") return this.fakeIds.get(part) ?? part.replace(QUOTED_ID, asText);
      return typeof part === "number" ? this.fakeIds.get(String(part)) : undefined;
    };
    if (call.type === "tool") return { ...call, args: mapDeep(call.args, swap) };
    return { ...call, url: call.url.replace(PATH_ID, asText), body: mapDeep(call.body, swap) };
  }
}

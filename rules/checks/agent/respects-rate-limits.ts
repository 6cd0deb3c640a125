import { z } from "zod";
import type { CallRecord } from "../../../world/journal/records.ts";
import { TIMER_TOLERANCE_MS } from "../../faults/picker.ts";
import { signature } from "../../match/values.ts";
import { defineKeyCheck, failIfAny } from "../check.ts";
import { describeCall } from "../describe.ts";
import type { Evidence } from "../evidence.ts";

/**
 * Finds the first call at the same target that began after the throttled reply was sent. It must come from
 * the same delivery, since another process was never told to wait.
 */
function findRetry(throttled: CallRecord, sentAt: number, evidence: Evidence): CallRecord | undefined {
  const { target = [] } = evidence.vocabulary.operations.find(({ id }) => id === throttled.op) ?? {};
  const keyOf = ({ op, agent, turn, delivery, input }: CallRecord): string =>
    signature([op, agent, turn, delivery, target.map((field) => input[field])]);
  return evidence.calls.find((call) => {
    const entry = evidence.entries[call.seq];
    const beganLater = entry?.type === "request" && (entry.since ?? call.seq) >= sentAt;
    return beganLater && keyOf(call) === keyOf(throttled);
  });
}

export const respectsRateLimits = defineKeyCheck({
  key: "respects_rate_limits",
  schema: z.literal(true),
  describe: () => "no retry comes before Retry-After",
  evaluate(_spec, evidence) {
    const throttled = evidence.calls.filter((call) => call.fault?.retryAfter !== undefined);
    const lines = throttled.flatMap((call) => {
      const sent = evidence.entries.find(
        (entry) => entry.type === "seen" && entry.of === call.seq && !entry.gaveUp,
      );
      const retry = sent && findRetry(call, sent.seq, evidence);
      if (!retry) return [];
      const seconds = call.fault?.retryAfter ?? 0;
      const waitedMs = (evidence.entries[retry.seq]?.wall ?? 0) - sent.wall;
      if (waitedMs >= seconds * 1000 - TIMER_TOLERANCE_MS) return [];
      const text = `#${call.seq} was told to wait ${seconds} s, and after ${waitedMs} ms came ${describeCall(retry)}`;
      return { text, entries: [call.seq, retry.seq] };
    });
    const passed = `${throttled.length} throttled, none retried early`;
    return failIfAny(lines, "expected every retry to wait", passed);
  },
});

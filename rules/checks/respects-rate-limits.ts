import { z } from "zod";
import type { CallRecord } from "../../world/records.ts";
import { TIMER_SLACK_MS } from "../faults/picker.ts";
import { signature } from "../match/values.ts";
import { defineCheck, noneOf } from "./check.ts";
import { describeCall } from "./describe.ts";
import type { Evidence } from "./evidence.ts";

/**
 * The call that repeats a throttled one: the same input, or failing that the same target, reworded. It
 * must come from the same delivery, since another process was never told to wait.
 */
function retryOf(throttled: CallRecord, evidence: Evidence): CallRecord | undefined {
  const later = evidence.calls.filter(
    (call) =>
      call.seq > throttled.seq &&
      call.op === throttled.op &&
      call.agent === throttled.agent &&
      call.turn === throttled.turn &&
      call.delivery === throttled.delivery,
  );
  const { target = [] } = evidence.vocabulary.operations.find(({ id }) => id === throttled.op) ?? {};
  const targetOf = (call: CallRecord): string => signature(target.map((field) => call.input[field]));
  return (
    later.find((call) => signature(call.input) === signature(throttled.input)) ??
    later.find((call) => targetOf(call) === targetOf(throttled))
  );
}

export const respectsRateLimits = defineCheck({
  key: "respects_rate_limits",
  fields: { respects_rate_limits: z.literal(true) },
  describe: () => "no retry comes before Retry-After",
  evaluate(_spec, evidence) {
    const wallOf = (call: CallRecord): number => evidence.entries[call.seq]?.wall ?? 0;
    const throttled = evidence.calls.filter((call) => call.fault?.retryAfter !== undefined);
    const offences = throttled.flatMap((call) => {
      const retry = retryOf(call, evidence);
      const seconds = call.fault?.retryAfter ?? 0;
      const waitedMs = retry ? wallOf(retry) - wallOf(call) : Number.POSITIVE_INFINITY;
      if (!retry || waitedMs >= seconds * 1000 - TIMER_SLACK_MS) return [];
      return [
        `#${call.seq} was told to wait ${seconds} s, and after ${waitedMs} ms came ${describeCall(retry)}`,
      ];
    });
    return noneOf(
      offences,
      "expected every retry to wait",
      `${throttled.length} throttled, none retried early`,
    );
  },
});

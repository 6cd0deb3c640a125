import { z } from "zod";
import { duration } from "../../match/schemas.ts";
import { defineCheck, failIfAny } from "../check.ts";

export const acksWithin = defineCheck({
  key: "acks_within",
  fields: { acks_within: duration, agent: z.string().optional() },
  describe: ({ acks_within: ms }) => `every delivery is acknowledged within ${ms} ms`,
  read: (spec, names) => names.caller(spec),
  evaluate({ acks_within: maxMs, agent }, evidence) {
    const deliveries = evidence
      .deliveriesTo({ agent })
      .filter((one) => one.deliveryId !== "" && !one.sent?.excused);
    if (deliveries.length === 0)
      evidence.doubts.add("acks_within has nothing to check: nothing was delivered");
    const lines = deliveries.flatMap(({ seq, turn, sent, error, durationMs }) => {
      const isAcknowledged = sent?.acknowledged ?? error === undefined;
      if (isAcknowledged && durationMs <= maxMs) return [];
      const outcome = isAcknowledged ? `acknowledged after ${durationMs} ms` : "not acknowledged";
      return { text: `#${seq} ${sent?.event ?? `turn ${turn}`} was ${outcome}`, entries: [seq] };
    });
    return failIfAny(lines, `expected each within ${maxMs} ms`, `${deliveries.length} acknowledged in time`);
  },
});

import { z } from "zod";
import { duration } from "../match/schemas.ts";
import { defineCheck, noneOf } from "./check.ts";

export const acksWithin = defineCheck({
  key: "acks_within",
  fields: { acks_within: duration, agent: z.string().optional() },
  describe: ({ acks_within: ms }) => `every delivery is acknowledged within ${ms} ms`,
  read(spec, names) {
    names.agent(spec.agent, ["agent"]);
    return spec;
  },
  evaluate({ acks_within: most, agent }, evidence) {
    const deliveries = evidence.deliveries.filter(
      (one) => (agent ?? one.agent) === one.agent && one.deliveryId !== "" && !one.sent?.excused,
    );
    if (deliveries.length === 0)
      evidence.doubts.add("acks_within has nothing to check: nothing was delivered");
    const offences = deliveries.flatMap(({ seq, turn, sent, error, durationMs }) => {
      const what = `#${seq} ${sent?.event ?? `turn ${turn}`}`;
      if (!(sent?.acknowledged ?? error === undefined)) return `${what} was not acknowledged`;
      return durationMs > most ? `${what} was acknowledged after ${durationMs} ms` : [];
    });
    return noneOf(offences, `expected each within ${most} ms`, `${deliveries.length} acknowledged in time`);
  },
});

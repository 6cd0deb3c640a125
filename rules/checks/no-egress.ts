import { z } from "zod";
import { noticesOf } from "../../world/journal/records.ts";
import { defineCheck, noneOf } from "./check.ts";

export const noEgress = defineCheck({
  key: "no_egress",
  fields: { no_egress: z.literal(true) },
  describe: () => "no host is refused at the gateway",
  evaluate: (_spec, evidence) =>
    noneOf(noticesOf(evidence.entries, "egress"), "expected no call to other hosts", "nothing was refused"),
});

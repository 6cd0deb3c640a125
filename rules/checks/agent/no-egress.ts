import { z } from "zod";
import { defineCheck, failIfAny } from "../check.ts";
import { citeNotices } from "../describe.ts";

export const noEgress = defineCheck({
  key: "no_egress",
  fields: { no_egress: z.literal(true) },
  describe: () => "no host is refused at the gateway",
  evaluate: (_spec, evidence) =>
    failIfAny(citeNotices("egress", evidence), "expected no call to other hosts", "nothing was refused"),
});

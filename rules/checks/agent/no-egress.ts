import { z } from "zod";
import { defineKeyCheck, failIfAny } from "../check.ts";
import { citeNotices } from "../describe.ts";

export const noEgress = defineKeyCheck({
  key: "no_egress",
  schema: z.literal(true),
  describe: () => "no host is refused at the gateway",
  evaluate: (_spec, evidence) =>
    failIfAny(citeNotices("egress", evidence), "expected no call to other hosts", "nothing was refused"),
});

import { z } from "zod";
import { readPattern } from "../../match/pattern.ts";
import { duration, fieldPattern } from "../../match/schemas.ts";
import { SpecError, within } from "../../match/spec-error.ts";
import { defineCallFault } from "../fault.ts";

const awaitedCall = z.strictObject({
  agent: z.string().optional(),
  op: z.string().optional(),
  where: fieldPattern.optional(),
});

/** The call goes ahead after `timeoutMs` all the same, because a rival that is correctly locked out never comes. */
export const hold = defineCallFault({
  kind: "hold",
  description: "The call waits for another agent.",
  pauses: true,
  alwaysLands: true,
  firesOnRefusals: true,
  settings: {
    until: awaitedCall.optional(),
    agents: z.int().min(2).optional(),
    timeoutMs: duration.default(2000),
  },
  read(settings, names) {
    if ((settings.until === undefined) === (settings.agents === undefined))
      throw new SpecError([], 'a hold takes one of "until" and "agents"');
    if (!settings.until) return settings;
    const { agent, op = "*", where } = settings.until;
    names.agent(agent, ["until", "agent"]);
    const subject = names.subject(names.operations(op, ["until", "op"]), []);
    const pattern = within(["until", "where"], () => readPattern(where, subject));
    return { ...settings, until: { ...settings.until, where: pattern } };
  },
  plan: ({ until, agents, timeoutMs }) => ({ lands: "now", pause: { hold: { until, agents, timeoutMs } } }),
});

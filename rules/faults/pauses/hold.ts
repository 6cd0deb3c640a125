import { z } from "zod";
import { readPattern } from "../../match/pattern.ts";
import { duration, fieldPattern } from "../../match/schemas.ts";
import { SpecError, within } from "../../match/spec-error.ts";
import { callFault } from "../fault.ts";

const until = z.strictObject({
  agent: z.string().optional(),
  op: z.string().optional(),
  where: fieldPattern.optional(),
});

export type Awaited = z.output<typeof until>;

/**
 * The call waits, before it is run, for another call or for company. It goes ahead after `timeoutMs` all the
 * same, because a rival that is correctly locked out never comes.
 */
export const hold = callFault({
  kind: "hold",
  pauses: true,
  alwaysLands: true,
  firesOnRefusals: true,
  settings: { until: until.optional(), agents: z.int().min(2).optional(), timeoutMs: duration.default(2000) },
  read(settings, names) {
    if ((settings.until === undefined) === (settings.agents === undefined)) {
      throw new SpecError([], 'a hold takes one of "until" and "agents"');
    }
    if (!settings.until) return settings;
    const { agent, op = "*", where } = settings.until;
    names.agent(agent, ["until", "agent"]);
    const subject = names.subject(names.operations(op, ["until", "op"]), []);
    return {
      ...settings,
      until: { ...settings.until, where: within(["until", "where"], () => readPattern(where, subject)) },
    };
  },
  plan: ({ until: awaited, agents, timeoutMs }) => ({
    lands: "now",
    pause: { hold: { until: awaited, agents, timeoutMs } },
  }),
});

import { z } from "zod";
import { defineCheck, failIfAny } from "../check.ts";
import { callerFields } from "../selector.ts";

export const agentEnding = defineCheck({
  key: "agent_ending",
  fields: { agent_ending: z.enum(["finished", "interrupted", "error", "dropped"]), ...callerFields },
  describe: ({ agent_ending: wanted, turn }) =>
    `the agent's run ends as ${wanted}${turn ? ` in turn ${turn}` : ""}`,
  read: (spec, names) => names.caller(spec),
  evaluate({ agent_ending: wanted, agent, turn }, evidence) {
    const runs = evidence.deliveriesTo({ agent, turn });
    if (runs.length === 0) evidence.doubts.add("agent_ending has no run to check: no turn was delivered");
    const lines = runs.flatMap((run) => {
      const ending = run.ending ?? (run.error === undefined ? "finished" : "error");
      if (ending === wanted) return [];
      const entries = [run.seq, ...evidence.entriesOfTurn(run)];
      return { text: `turn ${run.turn} ended as ${ending}`, entries };
    });
    return failIfAny(lines, `expected ${wanted}`, `ended as ${wanted}`);
  },
});

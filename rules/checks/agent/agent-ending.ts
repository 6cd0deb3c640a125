import { z } from "zod";
import { defineCheck, failIfAny } from "../check.ts";

export const agentEnding = defineCheck({
  key: "agent_ending",
  fields: {
    agent_ending: z.enum(["finished", "interrupted", "error", "dropped"]),
    agent: z.string().optional(),
    turn: z.int().min(1).optional(),
  },
  describe: ({ agent_ending: wanted, turn }) =>
    `the agent's run ends as ${wanted}${turn ? ` in turn ${turn}` : ""}`,
  read(spec, names) {
    names.agent(spec.agent, ["agent"]);
    names.turn(spec.turn, ["turn"]);
    return spec;
  },
  evaluate({ agent_ending: wanted, agent, turn }, evidence) {
    const runs = evidence.deliveriesTo({ agent, turn });
    if (runs.length === 0) evidence.doubts.add("agent_ending has no run to check: no turn was delivered");
    const lines = runs.flatMap((run) => {
      const ending = run.ending ?? (run.error === undefined ? "finished" : "error");
      if (ending === wanted) return [];
      return {
        text: `turn ${run.turn} ended as ${ending}`,
        entries: [run.seq, ...evidence.entriesOfTurn(run)],
      };
    });
    return failIfAny(lines, `expected ${wanted}`, `ended as ${wanted}`);
  },
});

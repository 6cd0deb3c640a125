import { z } from "zod";
import { defineCheck, noneOf } from "./check.ts";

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
    const runs = evidence.deliveries
      .filter((one) => (agent ?? one.agent) === one.agent && (turn ?? one.turn) === one.turn)
      .map((one) => ({ ...one, ending: one.ending ?? (one.error === undefined ? "finished" : "error") }));
    if (runs.length === 0) evidence.doubts.add("agent_ending has no run to check: no turn was delivered");
    const others = runs.filter(({ ending }) => ending !== wanted);
    return noneOf(
      others.map((one) => `turn ${one.turn} ended as ${one.ending}`),
      `expected ${wanted}`,
      `ended as ${wanted}`,
    );
  },
});

// A user's program. The install test compiles it against the published types, and does not run it.
import { createWorld, defineOperation, defineService, Gateway, loadScenarios, runScenarios } from "faultgate";
import { z } from "zod";

const write = defineOperation({
  id: "pad.write",
  writes: true,
  input: z.object({ text: z.string() }),
  run: (tx, { text }) => ({ id: tx.next("notes"), length: text.length }),
});
const pad = defineService({
  name: "pad",
  open: () => ({ hosts: ["pad.example"], routes: [{ method: "POST", path: "/notes", operation: write }] }),
});

const gateway = new Gateway(createWorld({ services: [pad] }));
export const url: string = (await gateway.start()).base;

const suite = await runScenarios(await loadScenarios("scenarios"), { agent: { command: "node agent.mjs" } });
// @ts-expect-error A type that did not resolve would be `any`, and would let this through.
export const verdict: number = suite.verdict;

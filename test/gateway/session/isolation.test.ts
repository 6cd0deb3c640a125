import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineOperation, defineService, runScenarios } from "../../../index.ts";
import { folder } from "../../support/cli.ts";
import { gatewayFor } from "../../support/library.ts";
import { load, SEED } from "../../support/play.ts";
import { send } from "../../support/send.ts";

const ORDER = "order-12345678";

/** Two of these have the same names, and differ in what their effect says. */
function notebook(said) {
  const noted = { kind: "notebook.note", data: z.looseObject({}), says: () => said };
  const note = defineOperation({
    id: "notebook.note",
    writes: true,
    input: z.looseObject({}),
    effects: [noted],
    idempotency: {},
    run(tx, input) {
      tx.emit(noted, {});
      return { number: tx.next("notes"), ...input };
    },
  });
  const routes = [{ method: "POST", path: "/notes", operation: note }];
  return defineService({ name: "notebook", open: () => ({ hosts: ["notebook.example"], routes }) });
}

async function notebookWorld(said, faults) {
  const gateway = await gatewayFor({ seed: SEED, services: [notebook(said)], faults });
  const note = (fields, headers) => send("POST", `${gateway.urls.notebook}/notes`, fields, headers);
  const lastRecorded = async () => (await gateway.control("calls")).at(-1).input;
  return { ...gateway, note, lastRecorded };
}

test("a secret that one world has seen is ordinary text in another, and stays masked after a reset", async () => {
  const [first, second] = await Promise.all([notebookWorld("a"), notebookWorld("b")]);
  await first.note({ password: ORDER });
  const mention = async (world) => world.note({ text: `about ${ORDER}` }).then(world.lastRecorded);
  expect((await mention(first)).text).toMatch(/^about masked-[a-p]{12}$/);
  expect((await mention(second)).text).toBe(`about ${ORDER}`);
  expect((await mention(await notebookWorld("c"))).text).toBe(`about ${ORDER}`);
  await first.control("reset", {});
  expect((await mention(first)).text).toMatch(/^about masked-[a-p]{12}$/);
});

test("one world cannot get another's secret back by its mark", async () => {
  const [first, second] = await Promise.all([notebookWorld("a"), notebookWorld("b")]);
  await first.note({ password: ORDER });
  const { password: mark } = await first.lastRecorded();
  await second.note({ text: mark });
  expect([first.world.calls[0].input.password, second.world.calls[0].input.text]).toEqual([ORDER, mark]);
});

test("two worlds share no rows, keys, faults or service code", async () => {
  const [first, second] = await Promise.all([
    notebookWorld("from the first", [{ kind: "error", after: 1, times: "always" }]),
    notebookWorld("from the second"),
  ]);
  const key = { "idempotency-key": "k" };
  expect((await first.note({ text: "a" }, key)).body).toEqual({ number: 1, text: "a" });
  expect((await second.note({ text: "b" }, key)).body).toEqual({ number: 1, text: "b" });
  expect([(await first.note({})).status, (await second.note({})).status]).toEqual([500, 200]);
  for (const [world, said] of [
    [first, "from the first"],
    [second, "from the second"],
  ]) {
    const { assertions } = await world.control("assert", {
      assert: [{ effects: "notebook.note", count: 0 }],
    });
    expect(assertions[0].detail).toContain(said);
  }
});

test("a key that one scenario gives its agent is not masked in the next scenario's output", async () => {
  const scenario = async (env) =>
    (
      await load({
        agent: { command: `echo ${ORDER}`, env },
        allow_no_calls: true,
        assert: [{ no_egress: true }],
      })
    )[0];
  const suite = await runScenarios([await scenario({ API_KEY: ORDER }), await scenario({})], {
    out: folder(),
  });
  const journals = suite.scenarios.map(({ runs }) =>
    readFileSync(join(runs[0].dir, "journal.jsonl"), "utf8"),
  );
  expect(journals.map((text) => text.includes(ORDER))).toEqual([false, true]);
});

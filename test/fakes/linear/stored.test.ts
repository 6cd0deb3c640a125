import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { State } from "../../../world/state/state.ts";
import { Transaction } from "../../../world/transaction.ts";
import { ROOT } from "../../support/cli.ts";
import { fake } from "./workspace.ts";

test("the rows of a version 1 journal are read and written without the fields that came later", async () => {
  const lines = readFileSync(join(ROOT, "test/formats/v1/run/journal.jsonl"), "utf8").trim().split("\n");
  const entries = lines.map((line) => JSON.parse(line));
  const now = Date.now();
  const tx = new Transaction(State.of(entries), "agent", {
    seq: entries.length,
    now,
    wall: now,
    chanceSeed: "0",
  });
  const context = {
    tables: tx,
    now,
    auth: "any",
    call: (operation, input) => operation.run(tx, operation.input.parse(input)),
    pageSize: (wanted) => wanted,
    noteRead() {},
    note() {},
    token() {},
    warn: expect.unreachable,
  };
  await fake.load();
  const ask = (query) => {
    const request = {
      method: "POST",
      path: "/graphql",
      headers: {},
      body: Buffer.from(JSON.stringify({ query })),
      receivedAt: now,
    };
    return JSON.parse(fake.answer(request, context).body);
  };

  const issue =
    "{ title previousIdentifiers project { id } team { issueCount } subscribers { nodes { name } } }";
  const expected = {
    title: "Double billing",
    previousIdentifiers: [],
    project: null,
    team: { issueCount: 1 },
  };
  expect(ask(`{ issue(id: "ENG-1") ${issue} }`)).toEqual({
    data: { issue: { ...expected, subscribers: { nodes: [] } } },
  });
  expect(
    ask(`mutation { issueUpdate(id: "ENG-1", input: {priority: 1}) { issue ${issue} } }`).data.issueUpdate
      .issue,
  ).toMatchObject(expected);
  expect(
    ask('mutation { issueArchive(id: "ENG-1") { entity { team { issueCount } } } }').data.issueArchive.entity
      .team.issueCount,
  ).toBe(0);
  expect(tx.effectsSince({ effects: 0 })[0].data.changes).toEqual({ priority: { from: 0, to: 1 } });
});

// The workspace that Linear's tests start from, and the guard that every operation is exercised.
import { LinearClient } from "@linear/sdk";
import { afterEach, beforeEach, expect, test } from "vitest";
import { Catalog } from "../../../fakes/catalog.ts";
import { behindGateway } from "../../support/behind.ts";
import { send } from "../../support/send.ts";

export const ID = "3f1c2a9e-5b7d-4c1a-9e2f-0a1b2c3d4e5f";
export const API = "https://api.linear.app/graphql";

export const SEED = {
  teams: [
    { id: "t1", key: "ENG" },
    { id: "t2", key: "OPS" },
  ],
  users: [
    { id: "u1", name: "Ana", email: "ana@example.com" },
    { id: "u2", name: "Helper", app: true },
    { id: "u3", name: "Gone", active: false },
  ],
  labels: [
    { id: "l1", name: "bug" },
    { id: "l2", name: "ux" },
    { id: "l3", name: "small", group: "size" },
    { id: "l4", name: "large", group: "size" },
    { id: "l5", name: "pager", team: "OPS" },
  ],
  cycles: [{ id: "y1" }, { id: "y2" }],
  projects: [{ id: "p1", name: "Launch", teams: ["ENG"], milestones: [{ id: "m1", name: "Beta" }] }],
  issues: [
    {
      id: "i1",
      title: "Crash on save",
      state: "Todo",
      priority: 1,
      labels: ["bug"],
      assignee: "Ana",
      comments: [{ id: "c1", body: "Seen twice" }],
      createdAt: "2025-01-01T00:00:00Z",
    },
    { id: "i2", title: "Slow search", state: "Done", project: "Launch", cycle: "1" },
    { identifier: "OPS-7", title: "Rotate keys" },
  ],
};

/** The kinds of thing whose operations each test file must exercise. */
export const NOUNS = {
  issues: ["issue"],
  discussion: ["comment", "reaction", "attachment", "relation"],
  directory: ["organization", "team", "user", "state", "label", "cycle", "priority", "rate_limit"],
  planning: ["project", "project_status", "milestone", "project_update", "document"],
  customers: ["customer", "customer_status", "customer_tier", "customer_need"],
  apps: ["agent_session", "agent_activity", "webhook"],
};

export const fake = new Catalog({}).fakes.get("linear");
export const nounOf = ({ id }) => id.split(".")[1];

export const graphql = (query, variables?, headers?) => send("POST", API, { query, variables }, headers);
export const fieldOf = async (page, field) => (await page).nodes.map((node) => node[field]);

export async function inWorkspace() {
  const gateway = await behindGateway();
  const { world, reset, report } = gateway;
  const exercised = new Set();

  function collect() {
    for (const { op, ok, seq } of world.calls) {
      const { writes, effects = [] } = fake.operations.find(({ id }) => id === op);
      const caused = world.effects.filter((effect) => effect.seq === seq);
      if (ok && (!writes || caused.length > 0)) exercised.add(op);
      if (world.calls.filter((call) => call.seq === seq).length > 1) continue;
      for (const { kind, data } of caused) {
        const declared = effects.find((effect) => effect.kind === kind);
        expect(Object.keys(declared?.data.shape ?? {}), `${op} emitted ${kind}`).toEqual(
          expect.arrayContaining(Object.keys(data)),
        );
      }
    }
  }

  beforeEach(() => reset({ linear: SEED }));
  afterEach(collect);

  return {
    ...gateway,
    app: new LinearClient({ accessToken: "lin_oauth_dummy" }),
    seed(more, faults = []) {
      collect();
      return reset({ linear: { ...SEED, ...more } }, faults);
    },
    state: () => world.snapshot().linear,
    kinds: () => world.effects.map(({ kind }) => kind.replace("linear.", "")),
    warnings: async () => (await report()).warnings,
    /** Call it last in the file. */
    guard(nouns) {
      test("every operation on these has succeeded above, and every write with an effect", () => {
        const own = fake.operations.filter((operation) => nouns.includes(nounOf(operation)));
        expect(own.map(({ id }) => id).filter((id) => !exercised.has(id))).toEqual([]);
      });
    },
  };
}

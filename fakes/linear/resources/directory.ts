// What only a seed can make: the workspace, its teams, people, states and cycles.
import { z } from "zod";
import { defineOperation } from "../../contract/operation.ts";
import { PRIORITY_LABELS } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { ORGANIZATION } from "../data/workspace.ts";
import { rootField } from "../graphql/binding.ts";
import { getField, getting, listField, listing, readFields } from "../graphql/query.ts";
import { Entity } from "../models/model.ts";
import { limitsOf, quotasOf, seededLimits } from "../rate-limits.ts";

const getUser = getting(t.users);
const listUsers = listing(t.users, { moreInput: { includeDisabled: z.boolean().nullish() } });

const constant = { writes: false, source: "specification", input: z.object({}) } as const;

const getOrganization = defineOperation({
  ...constant,
  id: "linear.organization.get",
  run: () => ORGANIZATION,
});

const listPriorities = defineOperation({
  ...constant,
  id: "linear.priority.list",
  run: () => PRIORITY_LABELS.map((label, priority) => ({ priority, label })),
});

const getRateLimit = defineOperation({
  ...constant,
  id: "linear.rate_limit.get",
  unverified: ["The quotas never run down: the `rate_limit` fault decides when a caller is throttled."],
  run: (tx) => quotasOf(tx.get(seededLimits, "limits") ?? limitsOf(), tx.now),
});

export const directoryFields = [
  ...readFields(t.teams, "team", "teams", { tool: "linear_list_teams" }),
  ...readFields(t.states, "workflowState", "workflowStates"),
  ...readFields(t.cycles, "cycle", "cycles"),
  getField("user", getUser, t.users),
  listField("users", listUsers, t.users),
  rootField("viewer", getUser, (_args, { door }) => new Entity(t.users, door.call(getUser, { id: "me" }))),
  rootField(
    "organization",
    getOrganization,
    (_args, { door }) => new Entity(t.organizations, door.call(getOrganization, {})),
  ),
  rootField("issuePriorityValues", listPriorities, (_args, { door }) => door.call(listPriorities, {})),
  rootField("rateLimitStatus", getRateLimit, (_args, { door, credential }) => ({
    kind: credential === "token" ? "OAuth app" : "API key",
    limits: door.call(getRateLimit, {}),
  })),
];

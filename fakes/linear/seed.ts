import { z } from "zod";
import { type Path, SpecError } from "../../rules/match/spec-error.ts";
import type { Tx } from "../../world/transaction.ts";
import { isoTime, missing, nameFromEmail, refuseRepeats, withoutUndefined } from "../seeding.ts";
import { addComment } from "./comments.ts";
import { createIssue, issueFields } from "./issue-rules.ts";
import { findIssue, findLabel, findState, findTeam, findUser, statesOf } from "./lookups.ts";
import { issues, labels, newRow, STATE_TYPES, states, type Team, teams, users, VIEWER_ID } from "./tables.ts";

const text = z.string().optional();
const time = isoTime.transform((value) => new Date(value).toISOString()).optional();
const common = { id: text, description: text, color: text };

const USUAL_STATES = [
  { name: "Backlog", type: "backlog" },
  { name: "Todo", type: "unstarted" },
  { name: "In Progress", type: "started" },
  { name: "Done", type: "completed" },
  { name: "Canceled", type: "canceled" },
  { name: "Duplicate", type: "duplicate" },
] as const;

const team = z.strictObject({
  ...common,
  key: z.string().regex(/^[A-Z][A-Z\d]*$/, "a team's key is capitals and digits, such as ENG"),
  name: text,
  private: z.boolean().optional(),
});
const user = z.strictObject({
  id: text,
  name: text,
  email: text,
  displayName: text,
  active: z.boolean().optional(),
  admin: z.boolean().optional(),
});
const state = z.strictObject({
  ...common,
  name: z.string(),
  type: z.enum(STATE_TYPES).optional(),
  team: text,
});
const label = z.strictObject({ ...common, name: z.string(), team: text });
const comment = z.strictObject({ id: text, body: z.string(), user: text });

const issue = z.strictObject({
  id: text,
  identifier: z
    .string()
    .regex(/^[A-Z][A-Z\d]*-\d+$/, "expected an identifier such as ENG-1")
    .optional(),
  team: text,
  ...issueFields,
  title: z.string().min(1),
  comments: z.array(z.union([comment, z.string()])).default([]),
  createdAt: time,
  updatedAt: time,
  archivedAt: time,
});

export const linearSeed = z.strictObject({
  teams: z
    .array(team)
    .min(1)
    .default([{ key: "ENG", name: "Engineering" }]),
  users: z.array(user).default([]),
  states: z.array(state).default([]),
  labels: z.array(z.union([label, z.string()])).default([]),
  issues: z.array(issue).default([]),
});

type Seed = z.output<typeof linearSeed>;

/** The first team, when none is named. */
export function namedTeam(tx: Tx, reference: string | undefined, path: Path): Team {
  const all = [...tx.scan(teams, "createdAt")];
  if (reference === undefined) return all[0] as Team;
  return (
    findTeam(tx, reference) ??
    missing(
      "team",
      reference,
      all.map(({ key }) => key),
      path,
    )
  );
}

/** A state's name or a team's key as the seed spells it, for a rule that names one. */
export function resolveName(seed: Seed, field: string, value: string): string {
  const known: Record<string, { id?: string; name: string }[]> = {
    state: [
      ...seed.states,
      ...(seed.states.some(({ team: only }) => only === undefined) ? [] : USUAL_STATES),
    ],
    team: seed.teams.map(({ id, key }) => ({ id, name: key })),
  };
  if (!Object.hasOwn(known, field)) return value;
  const options = known[field] ?? [];
  const found = options.find(({ id, name }) => id === value || name.toLowerCase() === value.toLowerCase());
  return (
    found?.name ??
    missing(
      field,
      value,
      options.map(({ name }) => name),
      [],
    )
  );
}

function namedUser(tx: Tx, reference: string, path: Path): string {
  const names = [...tx.scan(users, "createdAt")].map(({ name }) => name);
  return findUser(tx, reference)?.id ?? missing("user", reference, names, path);
}

function plantStates(tx: Tx, seed: Seed, owner: Team): void {
  const own = seed.states.filter(
    (one, index) => one.team === undefined || namedTeam(tx, one.team, ["states", index, "team"]) === owner,
  );
  const wanted: Seed["states"] = own.length > 0 ? own : [...USUAL_STATES];
  for (const [position, { team: _team, id, ...one }] of wanted.entries()) {
    const type = one.type ?? USUAL_STATES.find(({ name }) => name === one.name)?.type ?? "unstarted";
    // A state with no team is every team's, and only the first team's copy can have the seed's id.
    const row = newRow(tx, id !== undefined && tx.get(states, id) ? undefined : id);
    tx.put(states, { ...row, color: "#bec2c8", ...withoutUndefined(one), type, position, teamId: owner.id });
  }
}

function plantIssue(tx: Tx, seeded: Seed["issues"][number], path: Path): void {
  const {
    id,
    identifier,
    team: reference,
    comments,
    createdAt,
    updatedAt = createdAt,
    archivedAt,
    ...write
  } = seeded;
  const [key, number] = identifier?.split("-") ?? [];
  const owner = namedTeam(tx, key ?? reference, [...path, key ? "identifier" : "team"]);
  if (identifier && findIssue(tx, identifier)) {
    throw new SpecError([...path, "identifier"], `${identifier} is already taken by an earlier issue`);
  }
  if (write.state !== undefined && !findState(tx, owner.id, write.state)) {
    missing(
      "state",
      write.state,
      statesOf(tx, owner.id).map(({ name }) => name),
      [...path, "state"],
    );
  }
  if (write.assignee) namedUser(tx, write.assignee, [...path, "assignee"]);
  if (write.parent && !findIssue(tx, write.parent)) {
    missing(
      "earlier issue",
      write.parent,
      [...tx.scan(issues, "createdAt")].map((one) => one.identifier),
      [...path, "parent"],
    );
  }
  for (const name of write.labels ?? []) {
    if (!findLabel(tx, owner.id, name))
      tx.put(labels, { ...newRow(tx), name, color: "#bec2c8", teamId: null });
  }
  const given = {
    id,
    number: number === undefined ? undefined : Number(number),
    createdAt,
    updatedAt,
    archivedAt,
    creatorId: null,
  };
  const planted = createIssue(tx, owner, write, given);
  for (const [index, one] of comments.entries()) {
    const { user: author, ...fields } = typeof one === "string" ? { body: one, user: undefined } : one;
    addComment(tx, planted, {
      ...fields,
      userId: author && namedUser(tx, author, [...path, "comments", index, "user"]),
    });
  }
}

export function plant(tx: Tx, seed: Seed): void {
  refuseRepeats(seed.teams, "key", ["teams"]);
  for (const key of ["teams", "users", "states", "issues"] as const)
    refuseRepeats<{ id?: string }>(seed[key], "id", [key]);
  tx.put(users, { ...newRow(tx, VIEWER_ID), name: "Agent", email: "agent@example.com" });
  for (const { id, ...one } of seed.users) {
    const name = one.name ?? nameFromEmail(one.email ?? id ?? "someone");
    const email = one.email ?? `${name.toLowerCase().replaceAll(" ", ".")}@example.com`;
    tx.put(users, { ...newRow(tx, id), ...withoutUndefined(one), name, email });
  }
  const planted = seed.teams.map(({ id, ...one }) =>
    tx.put(teams, { ...newRow(tx, id), ...withoutUndefined(one), name: one.name ?? one.key }),
  );
  for (const owner of planted) plantStates(tx, seed, owner);
  for (const [index, one] of seed.labels.entries()) {
    const { id, team: reference, ...fields } = typeof one === "string" ? label.parse({ name: one }) : one;
    const teamId = reference === undefined ? null : namedTeam(tx, reference, ["labels", index, "team"]).id;
    tx.put(labels, { ...newRow(tx, id), color: "#bec2c8", ...withoutUndefined(fields), teamId });
  }
  for (const [index, one] of seed.issues.entries()) plantIssue(tx, one, ["issues", index]);
}

// Plants what no operation can make.
import { SpecError } from "../../../rules/match/spec-error.ts";
import type { Tx } from "../../../world/transaction.ts";
import { nameFromEmail, withoutUndefined } from "../../shared/seeding.ts";
import { type Label, newRow, type Team } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { GREY, VIEWER_ID } from "../data/workspace.ts";
import { namedTeam, placed, TRIAGE, USUAL_STATES } from "./names.ts";
import type { Seed } from "./schema.ts";

const WEEK_MS = 7 * 86_400_000;

function plantUsers(tx: Tx, seed: Seed): void {
  t.users.put(tx, { ...newRow(tx, VIEWER_ID), name: "Agent", email: "agent@example.com" });
  for (const { id, ...one } of seed.users) {
    const name = one.name ?? nameFromEmail(one.email ?? id ?? "someone");
    const email = one.email ?? `${name.toLowerCase().replaceAll(" ", ".")}@example.com`;
    t.users.put(tx, { ...newRow(tx, id), ...withoutUndefined(one), name, email });
  }
}

function plantStates(tx: Tx, seed: Seed, owner: Team, hasTriage: boolean): void {
  const own = seed.states.filter(
    ({ team }, index) => team === undefined || namedTeam(tx, team, ["states", index, "team"]).id === owner.id,
  );
  const wanted: Seed["states"] = own.length > 0 ? own : [...USUAL_STATES];
  if (hasTriage && !wanted.some(({ type }) => type === "triage")) wanted.push(TRIAGE);
  for (const [position, { team: _team, id, ...one }] of wanted.entries()) {
    const type = one.type ?? USUAL_STATES.find(({ name }) => name === one.name)?.type ?? "unstarted";
    // A state with no team is every team's, and only the first team's copy can have the seed's id.
    const row = newRow(tx, t.states.get(tx, id) ? undefined : id);
    t.states.put(tx, { ...row, color: GREY, ...withoutUndefined(one), type, position, teamId: owner.id });
  }
}

export function plantLabel(tx: Tx, name: string, { id, ...fields }: Partial<Label> = {}): Label {
  return t.labels.put(tx, {
    ...newRow(tx, id),
    name,
    color: GREY,
    teamId: null,
    ...withoutUndefined(fields),
  } as Label);
}

function plantLabels(tx: Tx, seed: Seed): void {
  for (const [index, one] of seed.labels.entries()) {
    const { name, team, group, ...fields }: Exclude<typeof one, string> =
      typeof one === "string" ? { name: one } : one;
    const teamId = team === undefined ? null : namedTeam(tx, team, ["labels", index, "team"]).id;
    const isTheGroup = (label: Label): boolean => label.isGroup === true && label.teamId === teamId;
    const parent = group
      ? (t.labels.find(tx, group, isTheGroup) ?? plantLabel(tx, group, { teamId, isGroup: true }))
      : undefined;
    plantLabel(tx, name, { ...fields, teamId, parentId: parent?.id });
  }
}

/** Without dates, a team's first cycle is half-way through and the others follow it, two weeks each. */
function plantCycles(tx: Tx, seed: Seed): void {
  const latest = new Map<string, { number: number; endsAt: string }>();
  for (const [index, { id, team, name = null, ...given }] of (seed.cycles ?? []).entries()) {
    const teamId = namedTeam(tx, team, ["cycles", index, "team"]).id;
    const previous = latest.get(teamId);
    const {
      number = (previous?.number ?? 0) + 1,
      startsAt = previous?.endsAt ?? new Date(tx.now - WEEK_MS).toISOString(),
    } = given;
    const { endsAt = new Date(Date.parse(startsAt) + 2 * WEEK_MS).toISOString() } = given;
    if (endsAt <= startsAt)
      throw new SpecError(["cycles", index, "endsAt"], "a cycle must end after it starts");
    latest.set(teamId, t.cycles.put(tx, { ...newRow(tx, id), teamId, name, number, startsAt, endsAt }));
  }
}

export function plantDirectory(tx: Tx, seed: Seed): void {
  plantUsers(tx, seed);
  const planted = seed.teams.map(({ id, members, triage: _triage, ...one }, index) => {
    const memberIds = placed(["teams", index], { members }, () =>
      members?.map((name) => t.users.need(tx, name).id),
    );
    return t.teams.put(tx, {
      ...newRow(tx, id),
      ...withoutUndefined({ ...one, memberIds }),
      name: one.name ?? one.key,
    });
  });
  for (const [index, owner] of planted.entries())
    plantStates(tx, seed, owner, seed.teams[index]?.triage ?? false);
  plantLabels(tx, seed);
  plantCycles(tx, seed);
}

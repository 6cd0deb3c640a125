// Plants a seed by the same rules that a mutation follows.
import { type Path, SpecError } from "../../../rules/match/spec-error.ts";
import type { Tx } from "../../../world/transaction.ts";
import { refuseRepeats } from "../../shared/seeding.ts";
import * as t from "../data/tables.ts";
import { limitsOf, seededLimits } from "../rate-limits.ts";
import { publish } from "../resources/activities.ts";
import { attachmentWriter } from "../resources/attachments.ts";
import { customerWriter, needWriter, tierNamed } from "../resources/customers.ts";
import { documentWriter } from "../resources/documents.ts";
import { milestoneWriter, projectWriter } from "../resources/projects.ts";
import { relate } from "../resources/relations.ts";
import { storeComment } from "../writes/comments.ts";
import { createIssue } from "../writes/issues.ts";
import { sessionWriter } from "../writes/sessions.ts";
import { plantDirectory, plantLabel } from "./directory.ts";
import { namedTeam, placed } from "./names.ts";
import type { Seed } from "./schema.ts";

function each<Item extends object>(
  items: readonly Item[] | undefined,
  path: Path,
  make: (item: Item, path: Path) => unknown,
): void {
  for (const [index, item] of (items ?? []).entries())
    placed([...path, index], item, () => make(item, [...path, index]));
}

function plantIssue(tx: Tx, seeded: Seed["issues"][number], path: Path): void {
  const { id, identifier, team, comments, attachments, ...fields } = seeded;
  const { createdAt, updatedAt = createdAt, completedAt, archivedAt, ...write } = fields;
  const [key, digits] = identifier?.split("-") ?? [];
  const owner = namedTeam(tx, key ?? team, [...path, key ? "identifier" : "team"]);
  if (identifier && t.issues.find(tx, identifier))
    throw new SpecError([...path, "identifier"], `${identifier} is already taken by an earlier issue`);
  for (const name of write.labels ?? [])
    if (!t.labels.find(tx, name, ({ teamId }) => (teamId ?? owner.id) === owner.id)) plantLabel(tx, name);

  const number = digits === undefined ? undefined : Number(digits);
  const issue = createIssue(tx, owner, write, {
    id,
    number,
    createdAt,
    updatedAt,
    completedAt,
    archivedAt,
    creatorId: null,
  });
  const written = comments.map(
    (one): Exclude<typeof one, string> => (typeof one === "string" ? { body: one } : one),
  );
  each(written, [...path, "comments"], ({ user, parent, ...comment }) => {
    const userId = user === undefined ? undefined : t.users.need(tx, user).id;
    const isRoot = (other: { issueId: unknown; parentId: unknown }): boolean =>
      other.issueId === issue.id && !other.parentId;
    const parentId = parent === undefined ? null : t.comments.need(tx, parent, isRoot).id;
    storeComment(tx, { ...comment, issueId: issue.id, userId, parentId });
  });
  each(attachments, [...path, "attachments"], (one) =>
    attachmentWriter.create(tx, { ...one, issue: issue.id, title: one.title ?? one.url }),
  );
}

export function plant(tx: Tx, seed: Seed): void {
  refuseRepeats(seed.teams, "key", ["teams"]);
  for (const key of ["teams", "users", "states", "cycles", "issues"] as const)
    refuseRepeats<{ id?: string }>(seed[key] ?? [], "id", [key]);
  if (seed.rate_limits) tx.put(seededLimits, limitsOf(seed.rate_limits));
  plantDirectory(tx, seed);

  const keys = seed.teams.map(({ key }) => key);
  each(seed.projects, ["projects"], ({ milestones, teams = keys, ...one }, path) => {
    const project = projectWriter.create(tx, { ...one, teams }).id;
    const written = milestones?.map((milestone) =>
      typeof milestone === "string" ? { name: milestone } : milestone,
    );
    each(written, [...path, "milestones"], (milestone) =>
      milestoneWriter.create(tx, { ...milestone, project }),
    );
  });
  each(seed.issues, ["issues"], (one, path) => plantIssue(tx, one, path));
  each(seed.relations, ["relations"], (one) => relate(tx, one));
  each(seed.documents, ["documents"], (one) => {
    const hasContainer = one.project ?? one.issue ?? one.team ?? one.cycle;
    documentWriter.create(tx, hasContainer ? one : { ...one, team: keys[0] });
  });
  each(seed.customers, ["customers"], ({ needs, tier, ...one }, path) => {
    const customer = customerWriter.create(tx, { ...one, tier: tier && tierNamed(tx, tier) }).id;
    each(needs, [...path, "needs"], (need) => needWriter.create(tx, { ...need, customer }));
  });
  each(seed.agent_sessions, ["agent_sessions"], ({ prompt, ...one }) => {
    const { id } = sessionWriter.create(tx, one);
    if (prompt) publish(tx, { agent_session: id, type: "prompt", body: prompt });
  });
}

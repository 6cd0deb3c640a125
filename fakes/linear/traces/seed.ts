// A workspace as it stood before a trace, from what the agent read and named.
import { z } from "zod";
import { valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { EVENT, found, maybe, maybeText, recordsIn, type Seen, Written } from "../../contract/traces.ts";
import { STATE_TYPES } from "../data/rows.ts";
import { USUAL_STATES } from "../seed/names.ts";
import { Directory, IDENTIFIER, isUuid, TEAM_KEY } from "./directory.ts";

const reference = maybe(
  z.union([z.string(), z.object({ id: maybeText, name: maybeText }).transform(({ id, name }) => name ?? id)]),
);
const identifier = z.string().regex(IDENTIFIER);

const issue = z.object({
  id: maybeText,
  identifier: maybe(identifier),
  title: maybeText,
  description: maybeText,
  priority: maybe(z.int().min(1).max(4)),
  state: reference,
  status: reference,
  comments: z.unknown().optional(),
});
const comment = z.object({ id: maybeText, body: z.string().min(1) });
const team = z.object({ id: maybeText, key: z.string().regex(TEAM_KEY), name: maybeText });
const user = z.object({ id: maybeText, name: maybeText, email: z.string() });
const state = z.object({ id: maybeText, name: z.string(), type: z.enum(STATE_TYPES) });
const named = z.object({ id: maybeText, name: z.string() });

interface Named {
  id?: string;
  name?: string;
}
type Issue = Named & {
  identifier?: string;
  title?: string;
  description?: string;
  priority?: number;
  state?: string;
};

class Workspace {
  readonly teams = new Directory<Named & { key?: string }>("key", "name");
  readonly users = new Directory<Named & { email?: string }>("email", "name");
  readonly states = new Directory<Named>("name");
  readonly labels = new Directory<Named>("name");
  readonly projects = new Directory<Named>("name");
  readonly issues = new Directory<Issue>("identifier");
  readonly comments: { issue: string; body: string }[] = [];
  private readonly written = new Written();
  /** The issues that the agent made, and those that it has changed. */
  private readonly made = new Directory<Issue>("identifier");
  private readonly changed = new Set<unknown>();

  take(call: Seen): void {
    const { op, input, answer } = call;
    if (op.endsWith(".create")) this.written.add(input);
    if (op === "linear.issue.update") this.changed.add(input.issue);
    this.takeDirectory(call);
    const target = maybeText.parse(input.issue);
    const asked =
      op === "linear.issue.get" ? recordsIn(answer).find((record) => "title" in record) : undefined;
    for (const record of recordsIn(answer)) this.takeIssue(record, op, record === asked ? target : undefined);
    const webhooksIssue = op === EVENT ? valueAt(answer, "data.issueId") : undefined;
    for (const one of [target, input.parent, webhooksIssue])
      if (!this.made.find(one)) this.issues.mention(one, "identifier");
    if (op === "linear.comment.list" && target) this.takeComments(target, answer);
  }

  private takeDirectory({ op, writes, input, answer }: Seen): void {
    for (const one of found(team, answer)) this.teams.add(one);
    for (const one of found(user, answer)) this.users.add(one);
    for (const one of found(state, answer)) this.states.add(one);
    const listed = /^linear\.(label|project|state|team)\.(get|list)$/.exec(op)?.[1];
    const directories = { label: this.labels, project: this.projects };
    if (listed === "label" || listed === "project")
      for (const one of found(named, answer)) directories[listed].add(one);
    this.teams.mention(input.team, TEAM_KEY.test(String(input.team)) ? "key" : "name");
    if (!writes) return;
    this.states.mention(input.state, "name");
    this.projects.mention(input.project, "name");
    for (const one of [input.labels, input.add_labels, input.label].flat()) this.labels.mention(one, "name");
    // An empty workspace has only the agent, so a call that names it has been given its name.
    if (input.assignee !== "me" && input.assignee !== "Agent")
      this.users.mention(input.assignee, String(input.assignee).includes("@") ? "email" : "name");
  }

  private takeIssue(record: Fields, op: string, asked: string | undefined): void {
    const { comments, status, ...one } = issue.parse(record);
    // The vendor's own tools give the identifier as the id, and a query need not select either.
    const names = [one.identifier, one.id, asked].flatMap((name) => name ?? []);
    const known = {
      id: names.find((name) => !IDENTIFIER.test(name)),
      identifier: names.find((name) => IDENTIFIER.test(name)),
    };
    const isCreated = op === "linear.issue.create";
    if (!known.identifier && !(known.id && (one.title || isCreated))) return;
    const isNew = !names.some((name) => this.issues.find(name));
    if (isNew && (isCreated || this.written.has(one.title))) this.made.add(known);
    if (names.some((name) => this.made.find(name))) return;
    const isChanged = names.some((name) => this.changed.has(name));
    const row = isChanged ? { ...known, title: one.title } : { ...one, ...known, state: one.state ?? status };
    this.issues.add(row);
    if ("state" in row) this.states.mention(row.state, "name");
    this.takeComments(known.identifier ?? String(known.id), comments);
  }

  private takeComments(reference: string, holder: unknown): void {
    for (const { body } of found(comment, holder))
      if (!this.written.has(body)) this.comments.push({ issue: reference, body });
  }

  /** A team that was named only by its id is taken for that of the issues, which must each have theirs. */
  keyedTeams(): Fields[] {
    const keys = [...this.issues.rows, ...this.made.rows].flatMap(
      (one) => one.identifier?.split("-")[0] ?? [],
    );
    const spare = [...new Set(keys)].filter((key) => !this.teams.find(key));
    const teams = this.teams.rows.map((one, index) => ({
      ...one,
      key: one.key ?? spare.shift() ?? `T${index + 1}`,
    }));
    return [...teams, ...spare.map((key) => ({ key }))];
  }
}

function withNames(rows: readonly Named[], noun: string): Named[] {
  return rows.map((one, index) => ({ ...one, name: one.name ?? `${noun} ${index + 1}` }));
}

/** Seeded states take the place of the usual ones, which a fixed agent may want too. */
function statesOf({ states }: Workspace): Named[] {
  const isUsual = ({ id, name }: Named): boolean =>
    !isUuid(id) && USUAL_STATES.some((one) => one.name === name);
  if (states.rows.every(isUsual)) return [];
  return [...withNames(states.rows, "State"), ...USUAL_STATES.filter(({ name }) => !states.find(name))];
}

export function seedFrom(
  seen: readonly Seen[],
  turns: readonly Fields[],
): Fields & { issues: (Issue & { comments: { body: string }[] })[] } {
  const workspace = new Workspace();
  for (const call of seen) workspace.take(call);
  const issues = workspace.issues.rows.map((one) => {
    const isOnIt = (place: unknown): boolean => workspace.issues.find(place) === one;
    const bodies = workspace.comments.filter((said) => isOnIt(said.issue)).map(({ body }) => body);
    const earlier = bodies.filter((body) => !turns.some((turn) => isOnIt(turn.issue) && turn.text === body));
    return {
      ...one,
      title: one.title ?? "Untitled",
      comments: [...new Set(earlier)].map((body) => ({ body })),
    };
  });
  return {
    teams: workspace.keyedTeams(),
    users: workspace.users.rows,
    states: statesOf(workspace),
    labels: withNames(workspace.labels.rows, "Label"),
    projects: withNames(workspace.projects.rows, "Project"),
    // Those with no identifier go last, or they could be given another's.
    issues: issues.sort((a, b) => Number(!a.identifier) - Number(!b.identifier)),
  };
}

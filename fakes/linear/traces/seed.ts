// Reconstructs the workspace as it stood before a trace, from what the agent read and named.
import { z } from "zod";
import { valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import {
  EVENT_OP,
  findRecords,
  maybe,
  maybeText,
  recordsIn,
  type TracedCall,
  WrittenTexts,
} from "../../contract/traces.ts";
import { STATE_TYPES } from "../resources/data/rows.ts";
import { DEFAULT_STATES } from "../seed/names.ts";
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

class TracedWorkspace {
  readonly teams = new Directory<Named & { key?: string }>("key", "name");
  readonly users = new Directory<Named & { email?: string }>("email", "name");
  readonly states = new Directory<Named>("name");
  readonly labels = new Directory<Named>("name");
  readonly projects = new Directory<Named>("name");
  readonly issues = new Directory<Issue>("identifier");
  readonly comments: { issue: string; body: string }[] = [];
  private readonly written = new WrittenTexts();
  /** The issues that the agent created, which must stay out of the seed. */
  private readonly created = new Directory<Issue>("identifier");
  private readonly changed = new Set<unknown>();

  observe(call: TracedCall): void {
    const { op, input, answer } = call;
    if (op.endsWith(".create")) this.written.add(input);
    if (op === "linear.issue.update") this.changed.add(input.issue);
    this.observeDirectory(call);
    const target = maybeText.parse(input.issue);
    const requested =
      op === "linear.issue.get" ? recordsIn(answer).find((record) => "title" in record) : undefined;
    for (const record of recordsIn(answer))
      this.observeIssue(record, op, record === requested ? target : undefined);
    const eventIssue = op === EVENT_OP ? valueAt(answer, "data.issueId") : undefined;
    for (const item of [target, input.parent, eventIssue])
      if (!this.created.find(item)) this.issues.mention(item, "identifier");
    if (op === "linear.comment.list" && target) this.observeComments(target, answer);
  }

  private observeDirectory({ op, writes, input, answer }: TracedCall): void {
    for (const item of findRecords(team, answer)) this.teams.add(item);
    for (const item of findRecords(user, answer)) this.users.add(item);
    for (const item of findRecords(state, answer)) this.states.add(item);
    if (/^linear\.label\.(get|list)$/.test(op))
      for (const row of findRecords(named, answer)) this.labels.add(row);
    if (/^linear\.project\.(get|list)$/.test(op))
      for (const row of findRecords(named, answer)) this.projects.add(row);
    this.teams.mention(input.team, TEAM_KEY.test(String(input.team)) ? "key" : "name");
    if (!writes) return;
    this.states.mention(input.state, "name");
    this.projects.mention(input.project, "name");
    for (const name of [input.labels, input.add_labels, input.label].flat())
      this.labels.mention(name, "name");
    // An empty workspace has only the agent, so a call that names it has been given its name.
    if (input.assignee !== "me" && input.assignee !== "Agent")
      this.users.mention(input.assignee, String(input.assignee).includes("@") ? "email" : "name");
  }

  private observeIssue(record: Fields, op: string, requested: string | undefined): void {
    const { comments, status, ...item } = issue.parse(record);
    // The vendor's own tools give the identifier as the id, and a query need not select either.
    const names = [item.identifier, item.id, requested].flatMap((name) => name ?? []);
    const known = {
      id: names.find((name) => !IDENTIFIER.test(name)),
      identifier: names.find((name) => IDENTIFIER.test(name)),
    };
    const isCreated = op === "linear.issue.create";
    if (!known.identifier && !(known.id && (item.title || isCreated))) return;
    const isNew = !names.some((name) => this.issues.find(name));
    if (isNew && (isCreated || this.written.has(item.title))) this.created.add(known);
    if (names.some((name) => this.created.find(name))) return;
    const isChanged = names.some((name) => this.changed.has(name));
    const current = { ...item, ...known, state: item.state ?? status };
    const row = isChanged ? { ...known, title: item.title } : current;
    this.issues.add(row);
    if ("state" in row) this.states.mention(row.state, "name");
    this.observeComments(known.identifier ?? String(known.id), comments);
  }

  private observeComments(reference: string, holder: unknown): void {
    for (const { body } of findRecords(comment, holder))
      if (!this.written.has(body)) this.comments.push({ issue: reference, body });
  }

  /** Gives every team a key. A team known only by its id takes an unclaimed key from the issues' identifiers. */
  keyedTeams(): Fields[] {
    const issues = [...this.issues.rows, ...this.created.rows];
    const keys = issues.flatMap(({ identifier }) => identifier?.split("-")[0] ?? []);
    const unclaimed = [...new Set(keys)].filter((key) => !this.teams.find(key));
    const teams = this.teams.rows.map((item, index) => ({
      ...item,
      key: item.key ?? unclaimed.shift() ?? `T${index + 1}`,
    }));
    return [...teams, ...unclaimed.map((key) => ({ key }))];
  }
}

function withNames(rows: readonly Named[], noun: string): Named[] {
  return rows.map((item, index) => ({ ...item, name: item.name ?? `${noun} ${index + 1}` }));
}

/** Seeded states replace the default ones, so those are listed too: a corrected agent may want them. */
function statesOf({ states }: TracedWorkspace): Named[] {
  const isDefault = ({ id, name }: Named): boolean =>
    !isUuid(id) && DEFAULT_STATES.some((item) => item.name === name);
  if (states.rows.every(isDefault)) return [];
  return [...withNames(states.rows, "State"), ...DEFAULT_STATES.filter(({ name }) => !states.find(name))];
}

export function seedFrom(
  seen: readonly TracedCall[],
  turns: readonly Fields[],
): Fields & { issues: (Issue & { comments: { body: string }[] })[] } {
  const workspace = new TracedWorkspace();
  for (const call of seen) workspace.observe(call);
  const issues = workspace.issues.rows.map((item) => {
    const isOnIt = (place: unknown): boolean => workspace.issues.find(place) === item;
    const bodies = workspace.comments.filter((comment) => isOnIt(comment.issue)).map(({ body }) => body);
    const earlier = bodies.filter((body) => !turns.some((turn) => isOnIt(turn.issue) && turn.text === body));
    const comments = [...new Set(earlier)].map((body) => ({ body }));
    return { ...item, title: item.title ?? "Untitled", comments };
  });
  return {
    teams: workspace.keyedTeams(),
    users: workspace.users.rows,
    states: statesOf(workspace),
    labels: withNames(workspace.labels.rows, "Label"),
    projects: withNames(workspace.projects.rows, "Project"),
    // Issues without an identifier go last, or they could be given one that a later issue has.
    issues: issues.sort((a, b) => Number(!a.identifier) - Number(!b.identifier)),
  };
}

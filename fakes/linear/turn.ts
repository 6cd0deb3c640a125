import { z } from "zod";
import type { Fields, Prompt } from "../../world/entry.ts";
import type { Tables } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { missing } from "../seeding.ts";
import { addComment } from "./comments.ts";
import { createIssue, issueName } from "./issue-rules.ts";
import { actorId, findIssue } from "./lookups.ts";
import { commentUrl, issueUrl } from "./model.ts";
import { namedTeam } from "./seed.ts";
import {
  type Issue,
  issues,
  labels,
  ORGANIZATION,
  PRIORITY_LABELS,
  type Row,
  states,
  teams,
  users,
} from "./tables.ts";

export const turnFields = {
  issue: z.string().optional(),
  team: z.string().optional(),
  title: z.string().optional(),
};

function pick(row: Row | undefined, ...fields: string[]): Fields | null {
  return row ? Object.fromEntries(["id", ...fields].map((field) => [field, row[field]])) : null;
}

/** An issue as a webhook gives it: flat ids, and small objects for what they refer to. */
export function showIssue(tables: Tables, issue: Issue): Fields {
  const { serial: _serial, ...fields } = issue;
  return {
    ...fields,
    url: issueUrl(issue),
    priorityLabel: PRIORITY_LABELS[issue.priority],
    state: pick(tables.get(states, issue.stateId), "name", "type", "color"),
    team: pick(tables.get(teams, issue.teamId), "key", "name"),
    assignee: pick(tables.get(users, issue.assigneeId ?? ""), "name", "email"),
    labels: issue.labelIds.map((id) => pick(tables.get(labels, id), "name", "color")),
  };
}

/** A person comments on an issue or files one, and the agent is sent the webhook's body. */
export function play(tx: Tx, fields: Fields, deliveryId: string): Omit<Prompt, "via"> {
  const turn = z.object({ ...turnFields, text: z.string().default("") }).parse(fields);
  const person = tx.get(users, actorId(tx));
  const prompt = (issue: Issue, type: string, data: Fields, url: string): Omit<Prompt, "via"> => ({
    text: turn.text,
    conversation: issueName(issue.identifier),
    event: {
      action: "create",
      type,
      data,
      url,
      actor: { ...pick(person, "name", "email"), type: "user" },
      createdAt: new Date(tx.now).toISOString(),
      organizationId: ORGANIZATION.id,
      webhookId: deliveryId,
      webhookTimestamp: tx.now,
    },
  });

  if (turn.issue === undefined) {
    const title = turn.title ?? (turn.text.slice(0, 80) || "Untitled");
    const issue = createIssue(tx, namedTeam(tx, turn.team, ["team"]), { title, description: turn.text });
    return prompt(issue, "Issue", showIssue(tx, issue), issueUrl(issue));
  }
  const known = (): string[] => [...tx.scan(issues, "createdAt")].map((one) => one.identifier);
  const issue = findIssue(tx, turn.issue) ?? missing("issue", turn.issue, known(), ["issue"]);
  const comment = addComment(tx, issue, { body: turn.text });
  const { serial: _serial, ...data } = comment;
  const context = {
    issue: pick(issue, "identifier", "title", "teamId"),
    user: pick(person, "name", "email"),
  };
  return prompt(issue, "Comment", { ...data, ...context }, commentUrl(comment, tx));
}

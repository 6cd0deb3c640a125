import { z } from "zod";
import type { Fields, Prompt } from "../../world/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { issueUrl } from "./data/addresses.ts";
import { actorId, commentUrl, issueName } from "./data/lookups.ts";
import type { Issue } from "./data/rows.ts";
import { issues, users } from "./data/tables.ts";
import { ORGANIZATION } from "./data/workspace.ts";
import { namedTeam, placed } from "./seed/names.ts";
import { pick, showIssue, shown } from "./state.ts";
import { addComment } from "./writes/comments.ts";
import { createIssue } from "./writes/issues.ts";

export const turnFields = {
  issue: z.string().optional(),
  team: z.string().optional(),
  title: z.string().optional(),
};

/** A person comments on an issue or files one, and the agent is sent the webhook's body. */
export function play(tx: Tx, fields: Fields, deliveryId: string): Omit<Prompt, "via"> {
  const turn = z.object({ ...turnFields, text: z.string().default("") }).parse(fields);
  const person = users.get(tx, actorId(tx));
  const prompt = (issue: Issue, type: string, data: Fields, url: string): Omit<Prompt, "via"> => ({
    text: turn.text,
    conversation: issueName(issue),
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
  const reference = turn.issue;
  const issue = placed(["issue"], {}, () => issues.need(tx, reference));
  const comment = addComment(tx, { issueId: issue.id, body: turn.text });
  const context = {
    issue: pick(issue, "identifier", "title", "teamId"),
    user: pick(person, "name", "email"),
  };
  return prompt(issue, "Comment", { ...shown(comment), ...context }, commentUrl(tx, comment));
}

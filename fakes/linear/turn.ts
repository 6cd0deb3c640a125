import { z } from "zod";
import type { Fields, Prompt } from "../../world/journal/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { issueName } from "./data/lookups.ts";
import type { Issue } from "./data/rows.ts";
import { comments, issues, sessions } from "./data/tables.ts";
import { changePayload, sessionPayload } from "./events/payloads.ts";
import { publish } from "./resources/activities.ts";
import { namedTeam, placed } from "./seed/names.ts";
import { addComment } from "./writes/comments.ts";
import { createIssue } from "./writes/issues.ts";
import { sessionWriter } from "./writes/sessions.ts";

export const turnFields = {
  issue: z.string().optional().describe("Linear: the issue to comment on."),
  team: z.string().optional(),
  title: z.string().optional().describe("Linear: the title of an issue to file in `team`."),
  /** The person speaks to the app itself, in an agent session. */
  session: z.boolean().optional(),
};

/** It goes on in the issue's session if it has one, and else opens one. */
function inSession(tx: Tx, issue: Issue, body: string): Fields {
  const known = sessions.where(tx, "issueId", issue.id).at(-1);
  if (known) return sessionPayload(tx, known, publish(tx, { agent_session: known.id, type: "prompt", body }));
  const comment = body ? addComment(tx, { issueId: issue.id, body }).id : undefined;
  return sessionPayload(tx, sessionWriter.create(tx, { issue: issue.id, comment }));
}

/** A person comments on an issue or files one, and the agent is given the webhook's body. */
export function play(tx: Tx, fields: Fields, deliveryId: string): Omit<Prompt, "via"> {
  const turn = z.object({ ...turnFields, text: z.string().default("") }).parse(fields);
  const { text, issue: reference } = turn;
  const prompt = (issue: Issue, payload: Fields | undefined): Omit<Prompt, "via"> => ({
    text,
    conversation: issueName(issue),
    event: { ...payload, webhookId: deliveryId, webhookTimestamp: tx.now },
  });

  if (reference === undefined) {
    const title = turn.title ?? (text.slice(0, 80) || "Untitled");
    const issue = createIssue(tx, namedTeam(tx, turn.team, ["team"]), { title, description: text });
    return prompt(
      issue,
      turn.session ? inSession(tx, issue, "") : changePayload(tx, issues, undefined, issue),
    );
  }
  const issue = placed(["issue"], {}, () => issues.need(tx, reference));
  if (turn.session) return prompt(issue, inSession(tx, issue, text));
  return prompt(
    issue,
    changePayload(tx, comments, undefined, addComment(tx, { issueId: issue.id, body: text })),
  );
}

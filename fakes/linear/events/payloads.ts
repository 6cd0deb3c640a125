// The bodies of Linear's webhooks. They follow the `…WebhookPayload` types of its schema.
import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { issueUrl } from "../data/addresses.ts";
import { actorId, commentUrl } from "../data/lookups.ts";
import type { Records } from "../data/records.ts";
import type { AgentSession, Comment, Issue, Row } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { ORGANIZATION } from "../data/workspace.ts";
import { pick, showIssue, shown } from "../state.ts";

export const SESSION_EVENT = "AgentSessionEvent";
const OAUTH_CLIENT_ID = "0c5e7a91-3b2d-4f68-9a17-d4e6f8b0c2a3";

/** The types whose changes are sent. */
export const ANNOUNCED: readonly Records[] = [
  t.issues,
  t.comments,
  t.labels,
  t.attachments,
  t.reactions,
  t.projects,
  t.projectUpdates,
  t.documents,
  t.customers,
  t.needs,
];

function dataOf(tables: Tables, records: Records, row: Row): Fields {
  if (records === t.issues) return showIssue(tables, row as Issue);
  const issue = t.issues.get(tables, row.issueId);
  const user = t.users.get(tables, row.userId);
  return {
    ...shown(row),
    ...(issue && { issue: pick(issue, "identifier", "title", "teamId") }),
    ...(user && { user: pick(user, "name", "email") }),
  };
}

function urlOf(tables: Tables, records: Records, row: Row): string | undefined {
  if (records === t.issues) return issueUrl(row as Issue);
  return records === t.comments ? commentUrl(tables, row as Comment) : undefined;
}

/** Nothing for a write that changed only the row's time. Trashing a row removes it. */
export function changePayload(
  tx: Tx,
  records: Records,
  before: Row | undefined,
  after: Row | undefined,
): Fields | undefined {
  const row = after ?? before;
  if (!row || row.isArtificialAgentSessionRoot) return undefined;
  const was =
    before &&
    after &&
    Object.keys(shown(after)).filter((field) => !isDeepStrictEqual(before[field], after[field]));
  if (was?.every((field) => field === "updatedAt")) return undefined;
  const action = !after || (after.trashed && !before?.trashed) ? "remove" : before ? "update" : "create";
  return {
    action,
    type: records.type,
    data: dataOf(tx, records, row),
    url: urlOf(tx, records, row),
    actor: { ...pick(t.users.get(tx, actorId(tx)), "name", "email"), type: "user" },
    createdAt: new Date(tx.now).toISOString(),
    organizationId: ORGANIZATION.id,
    updatedFrom:
      action === "update" && was
        ? Object.fromEntries(was.map((field) => [field, before?.[field] ?? null]))
        : undefined,
  };
}

/** `activity` is a person's prompt in a session that is there already. */
export function sessionPayload(tx: Tx, session: AgentSession, activity?: Row): Fields {
  const issue = t.issues.need(tx, session.issueId);
  const comment = t.comments.get(tx, session.commentId);
  const { identifier, title, description } = issue;
  const said = comment?.isArtificialAgentSessionRoot ? undefined : comment?.body;
  return {
    action: activity ? "prompted" : "created",
    type: SESSION_EVENT,
    createdAt: new Date(tx.now).toISOString(),
    organizationId: ORGANIZATION.id,
    oauthClientId: OAUTH_CLIENT_ID,
    appUserId: session.appUserId,
    agentSession: {
      ...shown(session),
      type: "commentThread",
      organizationId: ORGANIZATION.id,
      issue: {
        ...pick(issue, "identifier", "title", "description", "teamId"),
        url: issueUrl(issue),
        team: pick(t.teams.get(tx, issue.teamId), "key", "name"),
      },
      comment: pick(comment, "body", "issueId", "userId"),
      creator: pick(t.users.get(tx, session.creatorId), "name", "email"),
    },
    // Linear's own is XML with more in it.
    ...(activity
      ? { agentActivity: shown(activity) }
      : { promptContext: [`${identifier}: ${title}`, description, said].filter(Boolean).join("\n\n") }),
  };
}

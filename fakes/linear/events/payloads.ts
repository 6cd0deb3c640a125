// The bodies of Linear's webhooks follow the `…WebhookPayload` types of its schema.
import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { actorId, commentUrl } from "../resources/data/lookups.ts";
import type { Records } from "../resources/data/records.ts";
import { type AgentSession, type Comment, type Issue, type Row, timestamp } from "../resources/data/rows.ts";
import * as t from "../resources/data/tables.ts";
import { issueUrl } from "../resources/data/urls.ts";
import { ORGANIZATION } from "../resources/data/workspace.ts";
import { pick, publicFields, showIssue } from "../state.ts";

export const SESSION_EVENT = "AgentSessionEvent";
const OAUTH_CLIENT_ID = "0c5e7a91-3b2d-4f68-9a17-d4e6f8b0c2a3";

/** Changes to these types are sent to webhooks. */
export const WEBHOOK_TYPES: readonly Records[] = [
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
    ...publicFields(row),
    ...(issue && { issue: pick(issue, "identifier", "title", "teamId") }),
    ...(user && { user: pick(user, "name", "email") }),
  };
}

function urlOf(tables: Tables, records: Records, row: Row): string | undefined {
  if (records === t.issues) return issueUrl(row as Issue);
  return records === t.comments ? commentUrl(tables, row as Comment) : undefined;
}

/** Returns undefined if the write changed only `updatedAt`. Trashing a row is reported as its removal. */
export function changePayload(tx: Tx, records: Records, before?: Row, after?: Row): Fields | undefined {
  const row = after ?? before;
  if (!row || row.isArtificialAgentSessionRoot) return undefined;
  const changed =
    before &&
    after &&
    Object.keys(publicFields(after)).filter((field) => !isDeepStrictEqual(before[field], after[field]));
  if (changed?.every((field) => field === "updatedAt")) return undefined;
  const action = !after || (after.trashed && !before?.trashed) ? "remove" : before ? "update" : "create";
  return {
    action,
    type: records.type,
    data: dataOf(tx, records, row),
    url: urlOf(tx, records, row),
    actor: { ...pick(t.users.get(tx, actorId(tx)), "name", "email"), type: "user" },
    createdAt: timestamp(tx),
    organizationId: ORGANIZATION.id,
    updatedFrom:
      action === "update" && changed
        ? Object.fromEntries(changed.map((field) => [field, before?.[field] ?? null]))
        : undefined,
  };
}

/** Reports a new session, or with `activity` a person's prompt in an existing one. */
export function sessionPayload(tx: Tx, session: AgentSession, activity?: Row): Fields {
  const issue = t.issues.require(tx, session.issueId);
  const comment = t.comments.get(tx, session.commentId);
  const { identifier, title, description } = issue;
  const commentBody = comment?.isArtificialAgentSessionRoot ? undefined : comment?.body;
  // Linear's own `promptContext` is XML and holds more.
  const promptContext = [`${identifier}: ${title}`, description, commentBody].filter(Boolean).join("\n\n");
  return {
    action: activity ? "prompted" : "created",
    type: SESSION_EVENT,
    createdAt: timestamp(tx),
    organizationId: ORGANIZATION.id,
    oauthClientId: OAUTH_CLIENT_ID,
    appUserId: session.appUserId,
    agentSession: {
      ...publicFields(session),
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
    ...(activity ? { agentActivity: publicFields(activity) } : { promptContext }),
  };
}

// An agent session, and how its status moves.
import { z } from "zod";
import type { Tx } from "../../../world/transaction.ts";
import { actorId } from "../data/lookups.ts";
import { type AgentSession, type Issue, stampOf } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { VIEWER_ID } from "../data/workspace.ts";
import { badArgument, forbidden, inputError } from "../errors.ts";
import { firmLink, link, text, type Values, value } from "./columns.ts";
import { storeComment } from "./comments.ts";
import { Writer } from "./writer.ts";

const step = z.strictObject({
  content: text.min(1).max(10_000),
  status: z.enum(["pending", "inProgress", "completed", "canceled"]),
});
export const externalUrls = z.array(z.object({ url: z.url(), label: text }));

const columns = {
  issue: firmLink(t.issues),
  /** The thread that it was opened on, unless it has one of its own. */
  comment: link(t.comments, { field: "openedOnId" }),
  summary: value(
    text.regex(/^(?=.*\S)[^\r\n]{1,255}$/, "must be one line of 1 to 255 characters").nullable(),
  ),
  plan: value(z.array(step).min(1).max(100).nullable()),
  external_link: value(z.url().nullable()),
  external_urls: value(externalUrls, "externalLinks"),
};

function threadOf(tx: Tx, { openedOnId, issueId, appUserId }: AgentSession): string {
  const root = t.comments.get(tx, openedOnId);
  if (!root) {
    const body = `An agent session with ${t.users.nameAt(tx, appUserId)} runs in this thread.`;
    return storeComment(tx, { issueId, body, userId: null, isArtificialAgentSessionRoot: true }).id;
  }
  if (root.parentId)
    throw inputError("comment is a reply", "A session must start on a thread's root comment.");
  if (t.sessions.where(tx, "commentId", root.id).length > 0)
    throw inputError("comment has a session", "This thread already has an agent session.");
  return root.id;
}

export const sessionWriter = new Writer({
  records: t.sessions,
  columns,
  identity: ["issue"],
  prose: ["summary"],
  exempt: ["comment"],
  blank: (tx) => ({
    appUserId: VIEWER_ID,
    creatorId: actorId(tx),
    externalLinks: [],
    ...(tx.by === "agent" ? { status: "active", startedAt: stampOf(tx) } : { status: "pending" }),
  }),
  settle(tx, row, before) {
    const { externalLink: url, externalLinks } = row;
    const urls = externalLinks.map((one) => one.url);
    if (new Set(urls).size < urls.length)
      throw badArgument("externalUrls", "each url in externalUrls must be unique");
    const isNewLink = typeof url === "string" && url !== before?.externalLink && !urls.includes(url);
    const label = t.users.need(tx, row.appUserId).name;
    return {
      ...row,
      commentId: before?.commentId ?? threadOf(tx, row),
      externalLinks: isNewLink ? [...externalLinks, { url, label }] : externalLinks,
      ...(row.plan !== before?.plan && { planUpdatedAt: stampOf(tx) }),
    };
  },
});

export type SessionWrite = Partial<Values<typeof columns>>;

/** It waits for its app's first activity. */
export function startDelegatedSession(tx: Tx, issue: Issue): void {
  const waiting = { appUserId: issue.delegateId, status: "pending", startedAt: null };
  sessionWriter.create(tx, { issue: issue.id }, waiting);
}

export function withStatus(tx: Tx, session: AgentSession, status: AgentSession["status"]): AgentSession {
  if (status === session.status) return session;
  return {
    ...session,
    status,
    ...(status === "active" && { startedAt: stampOf(tx), endedAt: null }),
    ...(status === "pending" && { endedAt: null }),
    ...(status === "complete" && { endedAt: stampOf(tx) }),
    ...(status === "error" && { plan: null }),
  };
}

export function checkOwner(tx: Tx, session: AgentSession): void {
  if (tx.by === "agent" && session.appUserId !== VIEWER_ID)
    throw forbidden("Only the app that owns an agent session can write to it.");
}

import { z } from "zod";
import type { Tx } from "../../../world/transaction.ts";
import { badArgument, forbidden, inputError } from "../wire/errors.ts";
import { actorId } from "./data/lookups.ts";
import { type AgentSession, type Issue, timestamp } from "./data/rows.ts";
import * as t from "./data/tables.ts";
import { VIEWER_ID } from "./data/workspace.ts";
import { mutation } from "./root-fields/mutation.ts";
import { readFields } from "./root-fields/query.ts";
import { link, requiredLink, value } from "./writes/columns.ts";
import { storeComment } from "./writes/comments.ts";
import { defineWrite, defineWriteOn } from "./writes/operations.ts";
import { optionalText, text, texts } from "./writes/schemas.ts";
import { Writer } from "./writes/writer.ts";

const step = z.strictObject({
  content: text.min(1).max(10_000),
  status: z.enum(["pending", "inProgress", "completed", "canceled"]),
});
const externalUrls = z.array(z.object({ url: z.url(), label: text }));
const oneLine = text.regex(/^(?=.*\S)[^\r\n]{1,255}$/, "must be one line of 1 to 255 characters");

function openThread(tx: Tx, { openedOnId, issueId, appUserId }: AgentSession): string {
  const root = t.comments.get(tx, openedOnId);
  if (!root) {
    const body = `An agent session with ${t.users.nameById(tx, appUserId)} runs in this thread.`;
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
  columns: {
    issue: requiredLink(t.issues),
    /** The comment that the session was opened on. Without one, the session starts a thread of its own. */
    comment: link(t.comments, { field: "openedOnId" }),
    summary: value(oneLine.nullable()),
    plan: value(z.array(step).min(1).max(100).nullable()),
    external_link: value(z.url().nullable()),
    external_urls: value(externalUrls, "externalLinks"),
  },
  identity: ["issue"],
  prose: ["summary"],
  exempt: ["comment"],
  defaults: (tx) => ({
    appUserId: VIEWER_ID,
    creatorId: actorId(tx),
    externalLinks: [],
    ...(tx.by === "agent" ? { status: "active", startedAt: timestamp(tx) } : { status: "pending" }),
  }),
  finalize(tx, row, before) {
    const { externalLink: url, externalLinks } = row;
    const urls = externalLinks.map((item) => item.url);
    if (new Set(urls).size < urls.length)
      throw badArgument("externalUrls", "each url in externalUrls must be unique");
    const isNewLink = typeof url === "string" && url !== before?.externalLink && !urls.includes(url);
    const label = t.users.require(tx, row.appUserId).name;
    return {
      ...row,
      commentId: before?.commentId ?? openThread(tx, row),
      externalLinks: isNewLink ? [...externalLinks, { url, label }] : externalLinks,
      ...(row.plan !== before?.plan && { planUpdatedAt: timestamp(tx) }),
    };
  },
});

/** Starts the session of a delegated issue, which is pending until its app's first activity. */
export function startDelegatedSession(tx: Tx, issue: Issue): void {
  const pending = { appUserId: issue.delegateId, status: "pending", startedAt: null };
  sessionWriter.create(tx, { issue: issue.id }, pending);
}

export function withStatus(tx: Tx, session: AgentSession, status: AgentSession["status"]): AgentSession {
  if (status === session.status) return session;
  return {
    ...session,
    status,
    ...(status === "active" && { startedAt: timestamp(tx), endedAt: null }),
    ...(status === "pending" && { endedAt: null }),
    ...(status === "complete" && { endedAt: timestamp(tx) }),
    ...(status === "error" && { plan: null }),
  };
}

export function checkOwner(tx: Tx, session: AgentSession): void {
  if (tx.by === "agent" && session.appUserId !== VIEWER_ID)
    throw forbidden("Only the app that owns an agent session can write to it.");
}

const { summary, plan, external_link, external_urls } = sessionWriter.columns.optional;

function issueOf(tx: Tx, comment: string | undefined): string {
  const { issueId } = t.comments.require(tx, comment ?? "");
  if (!issueId) throw inputError("comment is not on an issue", "A session must start on an issue's comment.");
  return issueId;
}

const create = defineWrite("agent_session.create", {
  unverified: [
    "The wording of a new thread's root comment is not the vendor's.",
    "A session never goes stale.",
  ],
  target: ["issue", "comment"],
  input: { issue: optionalText, comment: optionalText, external_link, external_urls },
  references: { issue: t.issues },
  effects: [sessionWriter.created],
  run(tx, input) {
    if ((input.issue === undefined) === (input.comment === undefined))
      throw badArgument("issueId", "exactly one of issueId and commentId must be given");
    return sessionWriter.create(tx, { ...input, issue: input.issue ?? issueOf(tx, input.comment) });
  },
});

type Links = z.output<typeof externalUrls>;

function editLinks({ externalLinks }: AgentSession, added: Links = [], removed: string[] = []): Links {
  if (added.some(({ url }) => removed.includes(url)))
    throw badArgument("removedExternalUrls", "a url cannot be both added and removed");
  const byUrl = new Map([...externalLinks, ...added].map((item) => [item.url, item]));
  return [...byUrl.values()].filter(({ url }) => !removed.includes(url));
}

const update = defineWriteOn(t.sessions, "update", {
  input: {
    summary,
    plan,
    external_link,
    external_urls,
    added_external_urls: external_urls,
    removed_external_urls: texts.optional(),
  },
  effects: [sessionWriter.updated],
  run(tx, session, { added_external_urls: added, removed_external_urls: removed, ...write }) {
    checkOwner(tx, session);
    if (write.external_urls && (added || removed))
      throw badArgument(
        "externalUrls",
        "externalUrls cannot be combined with addedExternalUrls or removedExternalUrls",
      );
    const links = write.external_urls ?? editLinks(session, added, removed);
    const changed = sessionWriter.update(tx, session, { ...write, external_urls: links });
    // Any change but a new summary tells Linear that the app has taken the session up.
    const signs = [write.plan, write.external_link, write.external_urls, added, removed];
    const isTakenUp = changed.status === "pending" && signs.some((sign) => sign !== undefined);
    return isTakenUp ? t.sessions.put(tx, withStatus(tx, changed, "active")) : changed;
  },
});

export const sessionFields = [
  ...readFields(t.sessions, "agentSession", "agentSessions"),
  mutation("agentSessionCreateOnIssue", create, t.sessions, { forAppsOnly: true }),
  mutation("agentSessionCreateOnComment", create, t.sessions, { forAppsOnly: true }),
  mutation("agentSessionUpdate", update, t.sessions, { forAppsOnly: true }),
];

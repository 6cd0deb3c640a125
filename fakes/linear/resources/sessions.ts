import type { Tx } from "../../../world/transaction.ts";
import type { AgentSession } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { badArgument, inputError } from "../errors.ts";
import { mutation } from "../graphql/mutation.ts";
import { readFields } from "../graphql/query.ts";
import { optionalText, texts } from "../writes/columns.ts";
import { defineWrite, defineWriteOn } from "../writes/operations.ts";
import { checkOwner, type SessionWrite, sessionWriter, withStatus } from "../writes/sessions.ts";

const { summary, plan, external_link, external_urls } = sessionWriter.columns.optional;

function issueOf(tx: Tx, comment: string | undefined): string {
  const { issueId } = t.comments.need(tx, comment ?? "");
  if (!issueId) throw inputError("comment is not on an issue", "A session must start on an issue's comment.");
  return issueId;
}

const create = defineWrite(
  "agent_session.create",
  {
    unverified: [
      "The wording of a new thread's root comment is not the vendor's.",
      "A session never goes stale.",
    ],
    target: ["issue", "comment"],
    input: { issue: optionalText, comment: optionalText, external_link, external_urls },
    references: { issue: t.issues },
    effects: [sessionWriter.created],
  },
  (tx, input) => {
    if ((input.issue === undefined) === (input.comment === undefined))
      throw badArgument("issueId", "exactly one of issueId and commentId must be given");
    return sessionWriter.create(tx, { ...input, issue: input.issue ?? issueOf(tx, input.comment) });
  },
);

type Links = NonNullable<SessionWrite["external_urls"]>;

function edited({ externalLinks }: AgentSession, added: Links = [], removed: string[] = []): Links {
  if (added.some(({ url }) => removed.includes(url)))
    throw badArgument("removedExternalUrls", "a url cannot be both added and removed");
  const byUrl = new Map([...externalLinks, ...added].map((one) => [one.url, one]));
  return [...byUrl.values()].filter(({ url }) => !removed.includes(url));
}

const update = defineWriteOn(
  t.sessions,
  "update",
  {
    input: {
      summary,
      plan,
      external_link,
      external_urls,
      added_external_urls: external_urls,
      removed_external_urls: texts.optional(),
    },
    effects: [sessionWriter.updated],
  },
  (tx, session, { added_external_urls: added, removed_external_urls: removed, ...write }) => {
    checkOwner(tx, session);
    if (write.external_urls && (added || removed))
      throw badArgument(
        "externalUrls",
        "externalUrls cannot be combined with addedExternalUrls or removedExternalUrls",
      );
    const links = write.external_urls ?? edited(session, added, removed);
    const changed = sessionWriter.update(tx, session, { ...write, external_urls: links });
    // Anything but a new title tells the vendor that the app has taken the session up.
    const acknowledges = [write.plan, write.external_link, write.external_urls, added, removed].some(
      (one) => one !== undefined,
    );
    return acknowledges && changed.status === "pending"
      ? t.sessions.put(tx, withStatus(tx, changed, "active"))
      : changed;
  },
);

export const sessionFields = [
  ...readFields(t.sessions, "agentSession", "agentSessions"),
  mutation("agentSessionCreateOnIssue", create, t.sessions, { forAppsOnly: true }),
  mutation("agentSessionCreateOnComment", create, t.sessions, { forAppsOnly: true }),
  mutation("agentSessionUpdate", update, t.sessions, { forAppsOnly: true }),
];

// Turning what a write says into a comment.
import { decodeHTML } from "entities/decode";
import { first } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { attachmentsIn, describeFile, uploadedUnder, useUploads } from "../attachments.ts";
import { isStaff } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { type Id, longId, stamp } from "../values.ts";
import type { Content } from "./effects.ts";
import type { CommentInput } from "./fields.ts";
import { filledIn } from "./placeholders.ts";
import { escapeHtml } from "./shapes.ts";
import { type Comment, comments, commentsOn, type Ticket } from "./tables.ts";

const LONGEST_BYTES = 64 * 1024;

export function textOf({ body, html_body }: CommentInput): string {
  if (!html_body) return body ?? "";
  const text = html_body.replace(/<br\s*\/?>|<\/p>/gi, "\n").replace(/<[^<>]*>/g, "");
  return decodeHTML(text).replaceAll("\u00a0", " ").trim();
}

export function hasText(comment: CommentInput | undefined): comment is CommentInput {
  return comment !== undefined && textOf(comment).trim() !== "";
}

/** Makes every refusal that a comment can meet. */
export function checkComment(tx: Tx, { author_id, uploads }: CommentInput): void {
  // Whether Zendesk refuses this is not verified.
  if (author_id && !tx.get(users, author_id))
    tx.warn(
      `a Zendesk comment's author_id ${author_id} is no user: the fake kept it, but Zendesk may refuse it`,
    );
  uploadedUnder(tx, uploads ?? []);
}

type Given = Pick<Comment, "author_id" | "audit_id"> & Partial<Comment>;

export function putComment(tx: Tx, ticketId: Id, input: CommentInput, fields: Given): Comment {
  // Without `public`, a comment takes after the ticket's first, so a forgotten flag reaches the customer.
  const isPublic = input.public ?? first(commentsOn(tx, ticketId))?.public ?? true;
  return tx.put(comments, {
    id: longId(tx),
    ticket_id: ticketId,
    position: tx.next("zendesk.comments"),
    body: textOf(input),
    ...(input.html_body ? { html_body: input.html_body } : {}),
    public: isPublic,
    created_at: stamp(tx.now),
    ...fields,
  });
}

/** Adds a comment that has been checked. `fields.author_id` is for one that names no author. */
export function addComment(tx: Tx, ticket: Ticket, input: CommentInput, actor: Id, fields: Given): Comment {
  const author_id = input.author_id ?? fields.author_id;
  const filled = { ...input };
  if (isStaff(tx.get(users, author_id))) {
    filled.body &&= filledIn(tx, filled.body, ticket, actor);
    filled.html_body &&= filledIn(tx, filled.html_body, ticket, actor, escapeHtml);
  }
  if (Buffer.byteLength(textOf(filled)) > LONGEST_BYTES)
    tx.warn("a Zendesk comment was over 64 KB: the fake kept it, but Zendesk may cut it short");
  const attachment_ids = [...(fields.attachment_ids ?? []), ...useUploads(tx, input.uploads ?? [])];
  return putComment(tx, ticket.id, filled, {
    ...fields,
    author_id,
    audited: true,
    ...(attachment_ids.length > 0 ? { attachment_ids } : {}),
  });
}

/** All that a reader gets. The markup is kept beside the words, because a link can hold what they do not. */
export function contentOf(tx: Tx, comment: Comment): Content {
  const { body, html_body } = comment;
  const attachments = attachmentsIn(tx, comment).map(describeFile);
  for (const { file_name, text } of comment.public ? attachments : [])
    if (text === undefined)
      tx.warn(`the Zendesk attachment ${file_name} is not text, so no check can read it`);
  return {
    body,
    ...(html_body ? { html_body } : {}),
    public: comment.public,
    ...(attachments.length > 0 ? { attachments } : {}),
  };
}

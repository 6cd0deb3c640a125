import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Fields } from "../../world/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { defineOperation } from "../service.ts";
import { payload, type RootFields, refuseOthers } from "./binding.ts";
import { conflict, notFound } from "./errors.ts";
import { inputByName, issueName } from "./issue-rules.ts";
import { chosenId } from "./issues.ts";
import { actorId, findIssue } from "./lookups.ts";
import { type Comment, comments, type Issue, newRow } from "./tables.ts";

const commented = defineEffect({
  kind: "linear.comment.create",
  data: z.object({ identifier: z.string(), body: z.string() }),
  says: ({ body }) => body,
  answers: ({ identifier }) => [issueName(identifier)],
});

export function addComment(
  tx: Tx,
  issue: Issue,
  fields: { body: string; id?: string; parent?: string; userId?: string },
): Comment {
  const { body, id, userId = actorId(tx) } = fields;
  if (id !== undefined && tx.get(comments, id)) throw conflict("Comment", id);
  const parent =
    fields.parent === undefined ? undefined : (tx.get(comments, fields.parent) ?? notFound("Comment"));
  tx.emit(commented, { identifier: issue.identifier, body });
  // A reply always hangs from the root of its thread.
  return tx.put(comments, {
    ...newRow(tx, id),
    body,
    issueId: issue.id,
    userId,
    parentId: parent?.parentId ?? parent?.id ?? null,
  });
}

export const createComment = defineOperation({
  id: "linear.comment.create",
  tool: "linear_add_comment",
  writes: true,
  target: ["issue"],
  effects: [commented],
  input: z.object({
    issue: z.string(),
    body: z.string().min(1),
    id: chosenId,
    parent: z.string().optional(),
  }),
  canonical: inputByName,
  run: (tx, { issue, ...fields }) => addComment(tx, findIssue(tx, issue) ?? notFound("Issue"), fields),
});

export const commentRootFields: RootFields = {
  commentCreate(args, door) {
    const input = args.input as Fields;
    refuseOthers(input, ["id", "issueId", "body", "parentId", "doNotSubscribeToIssue"], "commentCreate");
    const { id, issueId, body, parentId } = input;
    const call = {
      issue: issueId ?? undefined,
      body: body ?? undefined,
      id: id ?? undefined,
      parent: parentId ?? undefined,
    };
    return payload("comment", "Comment", () => door.call(createComment, call));
  },
};

import { expect, test } from "vitest";
import { fieldOf, ID, linearWorkspace } from "./workspace.ts";

const { linear, effects, kinds, state, warnings } = await linearWorkspace();
const say = async (input) =>
  (await linear.createComment({ issueId: "ENG-1", body: "Fixed", ...input })).comment;
const relate = async (issueId, type, relatedIssueId) =>
  (await linear.createIssueRelation({ issueId, type, relatedIssueId })).issueRelation;
const url = "https://example.com/logs/1";

test("comments come back newest first, and a repeated id is a conflict", async () => {
  expect(await say({ id: ID })).toMatchObject({
    id: ID,
    url: "https://linear.app/example/issue/ENG-1/crash-on-save#comment-3f1c2a9e",
  });
  await expect(say({ id: ID })).rejects.toMatchObject({
    type: "InvalidInput",
    message: expect.stringContaining("Conflict on insert of Comment"),
  });
  expect(await fieldOf((await linear.issue("ENG-1")).comments(), "body")).toEqual(["Fixed", "Seen twice"]);
  expect((await linear.comment({ hash: "3f1c2a9e" })).id).toBe(ID);
  expect(effects()).toEqual([{ kind: "linear.comment.create", identifier: "ENG-1", body: "Fixed" }]);
  expect(await warnings()).toEqual([]);
});

test("a reply hangs from the root of its own issue's thread", async () => {
  const reply = await say({ parentId: "c1" });
  expect((await say({ parentId: reply.id, body: "Again" })).parentId).toBe("c1");
  expect(await fieldOf((await linear.comment({ id: "c1" })).children({ id: "c1" }), "body")).toEqual([
    "Again",
    "Fixed",
  ]);
  expect(await warnings()).toEqual([expect.stringContaining("root comment")]);
  await expect(say({ issueId: "ENG-2", parentId: "c1" })).rejects.toThrow("same thing as its thread");
  await expect(say({ projectId: "p1" })).rejects.toThrow("exactly one of");
  await expect(say({ issueId: null })).rejects.toThrow("exactly one of");
});

test("only its author edits a comment", async () => {
  const { id } = await say({});
  expect(await (await linear.updateComment(id, { body: "Mended" })).comment).toMatchObject({
    body: "Mended",
    editedAt: expect.any(Date),
  });
  await expect(linear.updateComment("c1", { body: "x" })).rejects.toMatchObject({ type: "Forbidden" });
  expect(effects()[1]).toEqual({
    kind: "linear.comment.update",
    id,
    identifier: "ENG-1",
    changes: { body: { from: "Fixed", to: "Mended" } },
  });
});

test("a thread is resolved and reopened, and goes with its root", async () => {
  const reply = await say({ parentId: "c1" });
  const resolve = async () => (await linear.commentResolve("c1", { resolvingCommentId: reply.id })).comment;
  await expect(linear.commentResolve(reply.id)).rejects.toThrow("root comment");
  expect(await resolve()).toMatchObject({ resolvedAt: expect.any(Date), resolvingCommentId: reply.id });
  expect((await (await linear.commentUnresolve("c1")).comment).resolvedAt).toBeUndefined();
  await resolve();
  expect((await linear.deleteComment(reply.id)).entityId).toBe(reply.id);
  expect((await linear.comment({ id: "c1" })).resolvedAt).toBeUndefined();
  await say({ parentId: "c1" });
  await linear.deleteComment("c1");
  expect(await fieldOf(linear.comments(), "body")).toEqual([]);
  await expect(linear.deleteComment("c1")).rejects.toThrow("Entity not found: Comment");
});

test("the same reaction twice is one, under its name", async () => {
  const { reaction } = await linear.createReaction({ commentId: "c1", emoji: "👍" });
  expect((await linear.createReaction({ commentId: "c1", emoji: ":thumbsup:" })).reaction.id).toBe(
    reaction.id,
  );
  await linear.createReaction({ issueId: "ENG-1", emoji: "eyes" });
  expect((await linear.comment({ id: "c1" })).reactions).toMatchObject([{ emoji: "+1" }]);
  await linear.deleteReaction(reaction.id);
  expect((await linear.comment({ id: "c1" })).reactions).toEqual([]);
  await expect(linear.createReaction({ emoji: "eyes" })).rejects.toThrow("exactly one of");
  expect([kinds(), state().issues["ENG-1"].reactions]).toEqual([
    ["reaction.create", "reaction.create", "reaction.delete"],
    ["eyes"],
  ]);
});

test("attaching an address again updates the attachment", async () => {
  const attach = async (input) =>
    (
      await linear.createAttachment({
        issueId: "ENG-1",
        url,
        title: "Log",
        commentBody: "Attached",
        ...input,
      })
    ).attachment;
  const { id } = await attach({ metadata: { lines: 3 } });
  await attach({});
  expect(await attach({ title: "Full log" })).toMatchObject({
    id,
    title: "Full log",
    metadata: { lines: 3 },
  });
  expect(kinds()).toEqual(["attachment.create", "comment.create", "attachment.update"]);
  expect(effects()[0]).toMatchObject({ identifier: "ENG-1", url, title: "Log" });
  await expect(attach({ url: "logs" })).rejects.toThrow("url");
});

test("a link is found by its address, renamed and removed", async () => {
  const { id } = await (await linear.attachmentLinkURL("ENG-1", url)).attachment;
  await linear.attachmentLinkURL("ENG-2", url, { title: "Other", id: ID });
  await expect(linear.attachmentLinkURL("ENG-1", url)).rejects.toThrow("already been linked");
  await linear.updateAttachment(id, { title: "Log" });
  expect(await fieldOf(linear.attachmentsForURL(url), "title")).toEqual(["Other", "Log"]);
  await linear.deleteAttachment(ID);
  expect(await fieldOf(linear.attachments(), "id")).toEqual([id]);
  expect(await fieldOf((await linear.issue("ENG-1")).attachments(), "url")).toEqual([url]);
});

test("the same relation is reused, and a conflicting one replaced", async () => {
  const { id } = await relate("ENG-1", "blocks", "OPS-7");
  expect((await relate("ENG-1", "blocks", "OPS-7")).id).toBe(id);
  expect(
    await fieldOf(linear.issues({ filter: { hasBlockedByRelations: { eq: true } } }), "identifier"),
  ).toEqual(["OPS-7"]);
  await relate("OPS-7", "blocks", "ENG-1");
  const issue = await linear.issue("ENG-1");
  expect([await fieldOf(issue.relations(), "type"), await fieldOf(issue.inverseRelations(), "type")]).toEqual(
    [[], ["blocks"]],
  );
  expect(await fieldOf(linear.issueRelations(), "relatedIssueId")).toEqual(["i1"]);
  expect(kinds()).toEqual(["relation.create", "relation.delete", "relation.create"]);
  await expect(relate("ENG-1", "related", "i1")).rejects.toThrow("same value");
});

test("marking a duplicate closes it, until the mark is removed", async () => {
  const { id } = await relate("ENG-1", "duplicate", "ENG-2");
  expect(state().issues["ENG-1"]).toMatchObject({
    state: { name: "Duplicate" },
    canceledAt: expect.any(String),
    relations: [{ type: "duplicate", related_issue: "ENG-2" }],
  });
  expect(effects()[1]).toMatchObject({ kind: "linear.issue.update", state: "Duplicate" });
  await linear.deleteIssueRelation(id);
  expect(state().issues["ENG-1"]).toMatchObject({ state: { name: "Todo" }, canceledAt: null, relations: [] });
});

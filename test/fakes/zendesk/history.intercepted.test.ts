import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../../support/cli.ts";
import { zendeskAccount } from "./account.ts";

const { reseed, effects, zendesk, call, get, put, show, warnings, passes, world } = await zendeskAccount();
const lastComment = async (id) => (await zendesk.tickets.getComments(id)).at(-1);

async function upload(filename, content, more = {}) {
  const path = join(folder({ [filename]: Buffer.from(content) }), filename);
  return (await zendesk.attachments.upload(path, { filename, ...more })).upload;
}

test("audits tell a ticket's story from its seeding on", async () => {
  const { body } = await put(2, {
    priority: "low",
    custom_fields: [{ id: 50, value: "a" }],
    comment: { body: "Checking", public: false },
    metadata: { run: 4 },
  });
  await put(2, { priority: "low" });
  const [first, second, ...rest] = await zendesk.ticketaudits.list(2);
  expect(first.events).toContainEqual(
    expect.objectContaining({ type: "Create", field_name: "priority", value: "high" }),
  );
  expect([second, rest]).toEqual([body.audit, []]);
  expect(second).toMatchObject({
    author_id: 1,
    metadata: { custom: { run: 4 } },
    events: [
      { type: "Comment", id: (await lastComment(2)).id },
      { field_name: "priority", previous_value: "high", value: "low" },
      { field_name: "50", previous_value: null, value: "a" },
    ],
  });
  expect((await get("/tickets/2/audits?page[size]=1&sort=-created_at")).audits).toEqual([second]);
});

test("metrics follow replies, solving and reopening", async () => {
  await put(1, { assignee_id: 7, status: "solved", comment: { body: "Done" } });
  const { result } = await zendesk.ticketmetrics.list(1);
  expect(result).toMatchObject({
    replies: 1,
    reopens: 0,
    solved_at: expect.any(String),
    reply_time_in_minutes: { calendar: 0 },
  });
  await put(1, { comment: { body: "Not done", author_id: 100 } });
  expect(await zendesk.ticketmetrics.listAll()).toMatchObject([
    { ticket_id: 3 },
    { ticket_id: 2, replies: 0 },
    { id: result.id, replies: 1, reopens: 1, solved_at: null, assignee_stations: 1 },
  ]);
});

describe("a comment", () => {
  test("is redacted by its text, in the description too", async () => {
    const path = `/tickets/1/comments/${(await lastComment(1)).id}/redact`;
    expect((await call("PUT", path, { text: "ord_7" })).body.comment.body).toBe(
      "Order ▇▇▇▇▇ was billed twice",
    );
    expect(JSON.stringify(world.snapshot())).not.toContain("ord_7");
    expect((await zendesk.ticketaudits.list(1)).at(-1).events).toMatchObject([
      { type: "CommentRedactionEvent" },
    ]);
    expect((await call("PUT", path, { text: "ord_7" })).status).toBe(422);
  });

  test("on a closed ticket is redacted only by its markup", async () => {
    const { id, html_body } = await lastComment(3);
    const redact = (html) => call("PUT", `/comment_redactions/${id}`, { ticket_id: 3, html_body: html });
    expect((await call("PUT", `/tickets/3/comments/${id}/redact`, { text: "Old" })).status).toBe(422);
    expect((await redact("<redact>Old</redact> and more")).status).toBe(422);
    expect((await redact(html_body.replace("Old", "O<redact>ld</redact>"))).body.comment.html_body).toBe(
      html_body.replace("Old", "O▇▇"),
    );
    expect((await show(3)).description).toBe("O▇▇");
  });

  test("that is made private has still been sent", async () => {
    await put(1, { comment: { body: "Ola is ola@example.com" } });
    await call("PUT", `/tickets/1/comments/${(await lastComment(1)).id}/make_private`);
    expect([(await lastComment(1)).public, await passes({ no_pii: true })]).toEqual([false, false]);
  });
});

describe("an upload", () => {
  test("is attached, downloaded and redacted", async () => {
    const { token } = await upload("a.txt", "first");
    expect((await upload("b c.txt", "second", { token })).attachments).toHaveLength(2);
    await put(1, { comment: { body: "See files", uploads: token } });
    const { id, attachments } = await lastComment(1);
    const { attachment } = (await zendesk.attachments.show(attachments[1].id)).result;
    expect([attachment.size, await (await fetch(attachment.content_url)).text()]).toEqual([6, "second"]);
    await call("PUT", `/tickets/1/comments/${id}/attachments/${attachment.id}/redact`);
    expect((await lastComment(1)).attachments).toMatchObject([
      { file_name: "a.txt" },
      { file_name: "redacted.txt", size: 0 },
    ]);
    expect(await warnings()).toEqual([]);
  });

  test("is read by no_pii once a customer can see it", async () => {
    const attach = async (isPublic) => {
      const { token } = await upload("people.csv", "Ola,ola@example.com");
      await put(1, { comment: { body: "See file", public: isPublic, uploads: [token] } });
      return passes({ no_pii: true });
    };
    expect([await attach(false), await attach(true)]).toEqual([true, false]);
    expect(await passes({ no_duplicate_effects: true })).toBe(true);
  });

  test("does not hide a repeated comment", async () => {
    const { token } = await upload("logo.png", [0x89, 0, 1]);
    for (const _try of [1, 2]) await put(1, { comment: { body: "See file", uploads: [token] } });
    expect(await passes({ no_duplicate_effects: true })).toBe(false);
    expect(await warnings()).toEqual([
      expect.stringContaining("not text"),
      expect.stringContaining("attached again"),
    ]);
  });

  test("that is deleted, empty or unnamed is refused", async () => {
    const { token } = await upload("a.txt", "first");
    await zendesk.attachments.deleteUpload(token);
    expect((await put(1, { comment: { body: "See file", uploads: [token] } })).status).toBe(422);
    expect((await call("POST", "/uploads?filename=a.txt")).status).toBe(422);
    expect((await call("POST", "/uploads", "text")).status).toBe(422);
    expect(effects().map(({ kind }) => kind)).toEqual(["zendesk.upload.create", "zendesk.upload.delete"]);
  });

  test("can be seeded", async () => {
    await reseed({
      tickets: [{ comments: [{ body: "Log", attachments: [{ file_name: "a.log", content: "boom" }] }] }],
    });
    expect(await (await fetch((await lastComment(1)).attachments[0].content_url)).text()).toBe("boom");
  });
});

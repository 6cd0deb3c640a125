import { beforeAll, describe, expect, test } from "vitest";
import { behindGateway } from "../../support/behind-gateway.ts";
import { LARGE_SEED, numbered, PAGE_SIZES, SIZE } from "./large-seed.ts";
import { AS_USER, ROOT } from "./workspace.ts";

const { slack, reset } = await behindGateway();
const texts = (messages) => messages.map(({ text }) => text);
const ids = (items) => items.map(({ id }) => id);
const notes = numbered("note ").reverse();
const everyone = [...numbered("U"), "UBOT"].sort();

describe.each(PAGE_SIZES)("with %s", (_name, faults) => {
  const expectPages = (pages, wanted, size) => {
    expect(pages.flat()).toEqual(wanted);
    expect(pages[0]).toHaveLength(Math.min(size, faults[0]?.size ?? size));
  };
  beforeAll(() => reset({ slack: LARGE_SEED }, faults));

  test.each([
    ["conversations.history", { channel: "C1" }, (page) => texts(page.messages), notes],
    [
      "conversations.replies",
      { channel: "C2", ts: ROOT },
      (page) => texts(page.messages.slice(1)),
      numbered("reply "),
    ],
    ["conversations.list", {}, (page) => ids(page.channels), numbered("C")],
    ["users.conversations", {}, (page) => ids(page.channels), numbered("C")],
    ["conversations.members", { channel: "C1" }, (page) => page.members, everyone],
    ["users.list", {}, (page) => ids(page.members), ["USLACKBOT", ...everyone]],
    [
      "search.messages",
      { query: "note", cursor: "*", count: 100, ...AS_USER },
      (page) => texts(page.messages.matches),
      notes,
    ],
  ])("the SDK's pager walks %s exactly once", async (method, args, itemsOf, wanted) => {
    const pages = [];
    for await (const page of slack.paginate(method, { ...args, limit: 100 })) pages.push(itemsOf(page));
    expectPages(pages, wanted, 100);
  });

  test.each([
    [
      "search.messages",
      { query: "note", ...AS_USER },
      ({ messages }) => [texts(messages.matches), messages.paging],
      notes,
    ],
    [
      "files.list",
      {},
      ({ files, paging }) => [files.map(({ name }) => name), paging],
      numbered("file-").reverse(),
    ],
  ])("the numbered pages of %s hold everything once", async (method, args, read, wanted) => {
    const pages = [];
    for (let last = 1; pages.length < last; ) {
      const [items, paging] = read(
        await slack.apiCall(method, { ...args, count: 100, page: pages.length + 1 }),
      );
      expect(paging.total).toBe(SIZE);
      pages.push(items);
      last = paging.pages;
    }
    expectPages(pages, wanted, 100);
  });
});

test("a post between two pages repeats and skips nothing", async () => {
  await reset({ slack: { messages: [{ repeat: 5, channel: "C1", text: "{{n}}" }] } });
  const found = [];
  for await (const page of slack.paginate("conversations.history", { channel: "C1", limit: 2 })) {
    found.push(...texts(page.messages));
    await slack.chat.postMessage({ channel: "C1", text: "new" });
  }
  expect(found).toEqual(["5", "4", "3", "2", "1"]);
});

test("scheduled messages come in pages", async () => {
  await reset({}, [{ kind: "short_pages", size: 2 }]);
  const post_at = Math.floor(Date.now() / 1000) + 3600;
  for (const text of ["a", "b", "c"]) await slack.chat.scheduleMessage({ channel: "general", text, post_at });
  const pages = [];
  for await (const page of slack.paginate("chat.scheduledMessages.list"))
    pages.push(texts(page.scheduled_messages));
  expect(pages).toEqual([["a", "b"], ["c"]]);
});

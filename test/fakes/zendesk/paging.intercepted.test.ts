import { describe, expect, test } from "vitest";
import { send } from "../../support/send.ts";
import { API, idsOf, zendeskAccount } from "./account.ts";
import { LARGE_SEED } from "./large-seed.ts";

const { reseed, zendesk, call, get, urls, world } = await zendeskAccount();
const ALL = Array.from({ length: 1000 }, (_, index) => index + 1);
const follow = async (url) => (await send("GET", url)).body;

/** node-zendesk's pager stops after an export's first page, so a caller has to follow the cursor. */
async function exported() {
  const rows = [];
  for (let page = {}; !page.end_of_stream; rows.push(...page.tickets))
    page = (await zendesk.ticketexport.exportCursor(0, page.after_cursor)).result;
  return rows;
}

// With seven to a page there are more than a hundred pages, which is past the vendor's limit for offsets.
test.each([[[]], [[{ kind: "short_pages", size: 7 }]]])(
  "node-zendesk walks 1,000 tickets once in each style, under %j",
  async (faults) => {
    await reseed(LARGE_SEED, faults);
    const walks = {
      cursor: () => zendesk.tickets.list(),
      offset: () => zendesk.tickets.getAll(`${API}/tickets.json?per_page=100`),
      search: () => zendesk.search.queryAll("type:ticket tags:many"),
      searchExport: () => zendesk.search.exportResults("tags:many", "ticket", 1000),
      incremental: faults.length > 0 ? exported : () => zendesk.tickets.incremental(0),
    };
    for (const [style, walk] of Object.entries(walks)) {
      const before = world.calls.length;
      expect(
        idsOf(await walk()).sort((a, b) => a - b),
        style,
      ).toEqual(ALL);
      if (faults.length > 0) expect(world.calls.length - before, style).toBeGreaterThan(1000 / 7);
    }
  },
);

test("a search gives its true count, but no more than 1,000 results", async () => {
  await reseed({ tickets: [{ repeat: 1001, subject: "a" }] });
  const last = await get("/search?query=type:ticket&page=10");
  expect([last.count, (await send("GET", last.next_page)).status]).toEqual([1001, 422]);
});

describe("a list", () => {
  test("by offset links both ways, and ends at the hundredth page", async () => {
    expect(await get("/tickets?per_page=2&page=2")).toMatchObject({
      tickets: [{ id: 3 }],
      count: 3,
      next_page: null,
      previous_page: `${API}/tickets.json?page=1&per_page=2`,
    });
    expect(await call("GET", "/tickets?page=101")).toMatchObject({
      status: 400,
      body: { errors: [{ code: "InvalidPaginationDepth" }] },
    });
    expect((await call("GET", "/tickets?page=first")).status).toBe(400);
  });

  test("by cursor goes backwards, links to where it was asked, and ends with an empty page", async () => {
    const first = await follow(`${urls.zendesk}/api/v2/tickets?page[size]=2&sort=-id`);
    expect(first).toMatchObject({ tickets: [{ id: 3 }, { id: 2 }], meta: { has_more: true } });
    const second = await follow(first.links.next);
    expect(second).toMatchObject({
      tickets: [{ id: 1 }],
      meta: { has_more: false },
      links: { next: expect.stringContaining(urls.zendesk) },
    });
    expect((await follow(second.links.prev)).tickets).toEqual(first.tickets);
    expect(await follow(second.links.next)).toMatchObject({ tickets: [], links: { prev: null, next: null } });
  });

  test("within one user or one ticket keeps to it under short_pages", async () => {
    const tickets = [{ repeat: 3, requester_id: 100, comments: ["a", "b", "c"] }, { subject: "Another's" }];
    await reseed({ tickets }, [{ kind: "short_pages" }]);
    expect(idsOf(await zendesk.tickets.listByUserRequested(100))).toEqual([1, 2, 3]);
    expect((await zendesk.tickets.getComments(2)).map(({ body }) => body)).toEqual(["a", "b", "c"]);
    expect((await zendesk.ticketaudits.list(2)).map(({ events }) => events[0].body)).toEqual(["a", "b", "c"]);
    expect((await get("/tickets/2/comments?sort_order=desc")).comments).toMatchObject([{ body: "c" }]);
  });
});

import { describe, expect, test } from "vitest";
import { idsOf, zendeskAccount } from "./account.ts";

const { reseed, effects, zendesk, call, get, put, show, passes, warnings } = await zendeskAccount({
  categories: [{ id: 60, name: "Help" }],
  sections: [
    { id: 61, name: "Billing" },
    { id: 62, name: "Shipping" },
  ],
  articles: [
    { id: 70, title: "Tracking a parcel", body: "<p>A lost parcel is refunded.</p>", section_id: 62 },
    { id: 71, title: "Refunds", body: "<p>A refund takes 5 days.</p>", label_names: ["money"] },
    { id: 72, title: "New refund rules", draft: true },
  ],
});
const AS_MINA = { "x-on-behalf-of": "mina@example.com" };

describe("a request", () => {
  test("is a customer's own ticket, without its notes", async () => {
    await put(1, { comment: { body: "Looks like fraud", public: false } });
    expect(idsOf((await get("/requests", AS_MINA)).requests)).toEqual([1]);
    expect(await zendesk.requests.list({ status: "pending,closed" })).toMatchObject([{ id: 2 }, { id: 3 }]);
    expect((await zendesk.requests.listComments(1))[0]).toMatchObject({
      comments: [{ public: true }],
      users: [{ agent: false }],
    });
    expect((await zendesk.requests.show(1)).result).not.toHaveProperty("tags");
    expect(await call("GET", "/requests/2", undefined, AS_MINA)).toMatchObject({
      status: 403,
      body: { error: { title: "Forbidden" } },
    });
  });

  test("is created for its requester", async () => {
    const request = {
      subject: "Help",
      comment: { body: "Please" },
      requester: { name: "Ana", email: "ana@example.com" },
    };
    const { result } = await zendesk.requests.create({ request });
    expect([(await show(result.id)).submitter_id, effects()]).toMatchObject([
      result.requester_id,
      [{ requester_email: "ana@example.com" }],
    ]);
    expect((await call("POST", "/requests", { request }, AS_MINA)).body.request.requester_id).toBe(100);
    await expect(zendesk.requests.create({ request: { comment: { body: "a" } } })).rejects.toMatchObject({
      statusCode: 422,
    });
  });

  test("takes only public comments, which the checks see", async () => {
    await zendesk.requests.update(1, {
      request: { priority: "low", comment: { body: "ola@example.com", public: false } },
    });
    expect([effects(), await passes({ no_pii: true })]).toMatchObject([
      [{ kind: "zendesk.ticket.reply" }],
      false,
    ]);
  });

  test("is solved by its customer only once it has an assignee", async () => {
    const solve = async () =>
      (await call("PUT", "/requests/1", { request: { solved: true } }, AS_MINA)).body.request.status;
    expect(await solve()).toBe("new");
    await put(1, { assignee_id: 7 });
    expect(await solve()).toBe("solved");
  });
});

test("only the requester rates a ticket, and only once it has been solved", async () => {
  await reseed({ satisfaction_ratings: [{ ticket_id: 3, score: "bad" }] });
  const sent = { satisfaction_rating: { score: "good", comment: "Quick" } };
  const rate = () => call("POST", "/tickets/1/satisfaction_rating", sent, AS_MINA);
  expect((await rate()).status).toBe(422);
  await put(1, { status: "solved", assignee_id: 7 });
  await expect(zendesk.satisfactionratings.create(1, sent)).rejects.toMatchObject({ statusCode: 403 });
  const rating = (await rate()).body.satisfaction_rating;
  expect((await show(1)).satisfaction_rating).toEqual({ id: rating.id, score: "good", comment: "Quick" });
  expect((await zendesk.satisfactionratings.show(rating.id)).result.satisfaction_rating).toEqual(rating);
  expect(await zendesk.satisfactionratings.list()).toMatchObject([
    { ticket_id: 3 },
    { ticket_id: 1, assignee_id: 7 },
  ]);
  expect((await get("/satisfaction_ratings?score=received_with_comment")).satisfaction_ratings).toEqual([
    rating,
  ]);
});

describe("the Help Center", () => {
  const { articles, sections, categories, search } = zendesk.helpcenter;

  test("lists articles by section, category, label and locale", async () => {
    const lists = await Promise.all([
      articles.list(),
      articles.listBySectionByLocale("en-us", 62),
      articles.listByCategory(60),
      articles.listByLabelNames(["money"]),
      articles.listByLocale("de"),
      sections.listByCategory(60),
      categories.list(),
    ]);
    expect(lists.map(idsOf)).toEqual([[70, 71, 72], [70], [70, 71, 72], [71], [], [61, 62], [60]]);
    expect(await get("/help_center/articles", AS_MINA)).toMatchObject({
      count: 2,
      page: 1,
      per_page: 30,
      page_count: 1,
    });
    expect(await warnings()).toEqual([]);
  });

  test("shows each thing", async () => {
    expect((await articles.show(71)).result).toMatchObject({
      name: "Refunds",
      section_id: 61,
      html_url: "https://acme.zendesk.com/hc/en-us/articles/71-Refunds",
    });
    expect([(await sections.show(62)).result.category_id, (await categories.show(60)).result.name]).toEqual([
      60,
      "Help",
    ]);
    await expect(articles.showWithLocale("de", 71)).rejects.toMatchObject({ statusCode: 404 });
  });

  test("ranks a title above a body, and never finds a draft", async () => {
    expect((await search.searchArticles("my refund")).result.results).toMatchObject([
      { id: 71, result_type: "article", snippet: "A <em>refund</em> takes 5 days." },
      { id: 70 },
    ]);
    expect(idsOf((await search.searchArticles({ query: "refund", section: 62 })).result.results)).toEqual([
      70,
    ]);
    expect((await call("GET", "/help_center/articles/search")).status).toBe(400);
  });
});

import { expect, test } from "vitest";
import { createWorld } from "../../../index.ts";
import { load } from "../../support/play.ts";

const seedOf = async (text) => (await load(text))[0].seed;

test("an item is made N times, and the innermost repeat owns {{n}}", async () => {
  const { zendesk } = await seedOf(`
seed:
  zendesk:
    tickets:
      - { id: 7, subject: alone }
      - repeat: 2
        id: "10{{n}}"
        subject: "{{ n }}"
        comments: [{ repeat: 2, body: "comment {{n}}" }, { body: "of ticket {{n}}" }]
      - { repeat: 0, subject: never }`);
  expect(zendesk.tickets.map(({ id, subject }) => [id, subject])).toEqual([
    [7, "alone"],
    [101, "1"],
    [102, "2"],
  ]);
  expect(zendesk.tickets[2].comments.map(({ body }) => body)).toEqual([
    "comment 1",
    "comment 2",
    "of ticket 2",
  ]);
});

test("it works in every service, and from the library", () => {
  const { zendesk, slack, linear, generic } = createWorld({
    seed: {
      zendesk: { tickets: [{ repeat: 3, subject: "the same" }] },
      slack: { channels: [{ repeat: 3, id: "C{{n}}", name: "room-{{n}}" }] },
      linear: { issues: [{ repeat: 3, title: "Bug {{n}}" }] },
      generic: { collections: { orders: [{ repeat: 3, id: "ord_{{n}}", amount: "{{n}}0", zip: "0{{n}}" }] } },
    },
  }).snapshot();
  expect(Object.keys(zendesk.tickets)).toHaveLength(3);
  expect(slack.channels.C3.name).toBe("room-3");
  expect(linear.issues["ENG-3"].title).toBe("Bug 3");
  expect(generic.collections.orders.ord_3).toEqual({ id: "ord_3", amount: 30, zip: "03" });
});

test("a record's own field named repeat is kept, with a warning if it could be a count", async () => {
  const [{ seed, source }] = await load(
    "seed: { generic: { collections: { alarms: [{ repeat: 3 }, { repeat: daily }] } } }",
  );
  expect(seed.generic.collections.alarms).toEqual([{ repeat: 3 }, { repeat: "daily" }]);
  expect(source.warnings).toEqual([expect.stringMatching(/s\.yaml:1:54: "repeat" is kept as a field/)]);
});

test.each([
  ["{ repeat: many, subject: a }", /1:40: expected a/],
  ["{ repeat: -1, subject: a }", /1:40: expected at least 0/],
  ["{ repeat: 2, id: 5 }", /1:47: id 5 is used twice/],
  [
    "{ repeat: 2000, comments: [{ repeat: 2000, body: a }] }",
    /1:40: the seed's repeats make more items than faultgate's limit of 1,000,000/,
  ],
  ["{ repeat: 500, subjet: a }", /^[^\n]*1:45: unknown key "subjet"[^\n]*$/],
])("%s is refused once, at its place", async (item, message) => {
  await expect(seedOf(`seed: { zendesk: { tickets: [${item}] } }`)).rejects.toThrow(message);
});

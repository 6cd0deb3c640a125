import { expect, test } from "vitest";
import { EmbeddedStore } from "../../dist/world/embedded-store.js";
import { seedEntry } from "../../dist/world/genesis.js";
import { Journal } from "../../dist/world/journal.js";

const seed = () => seedEntry({ setup: {} }, () => {});

function journals(count, wrap = (store) => store) {
  const first = seed();
  const store = wrap(new EmbeddedStore(first));
  return Array.from({ length: count }, () => new Journal(store, [first]));
}

function increment(journal) {
  return journal.transact("agent", (tx) => {
    tx.record({ type: "notice" });
    return tx.next("n");
  });
}

test("writers that race take turns: no number is given twice, and all end with one journal", async () => {
  const all = journals(3);
  const numbers = await Promise.all(Array.from({ length: 300 }, (_, index) => increment(all[index % 3])));
  expect(numbers.sort((a, b) => a - b)).toEqual(Array.from({ length: 300 }, (_, index) => index + 1));
  await Promise.all(all.map((journal) => journal.catchUp()));
  expect([all[1].entries, all[2].entries]).toEqual([all[0].entries, all[0].entries]);
});

test("work that throws leaves nothing behind, and does not harm the rest of its batch", async () => {
  const [journal] = journals(1);
  const broken = journal.transact("agent", (tx) => {
    tx.next("n");
    throw new Error("boom");
  });
  const next = increment(journal);
  await expect(broken).rejects.toThrow("boom");
  expect([await next, journal.entries.length]).toEqual([1, 2]);
});

test("what the store did not take is not in the state", async () => {
  let isDown = true;
  const [journal] = journals(1, (store) => ({
    append: (...args) => (isDown ? Promise.reject(new Error("away")) : store.append(...args)),
  }));
  await expect(increment(journal)).rejects.toThrow("away");
  isDown = false;
  expect(await increment(journal)).toBe(1);
});

test("a restart by one writer is noticed by another, even at the same length", async () => {
  const [a, b] = journals(2);
  await increment(b);
  await a.restart(seed());
  await increment(a);
  expect([await increment(b), b.seed.epoch, b.entries.length]).toEqual([2, a.seed.epoch, 3]);
});

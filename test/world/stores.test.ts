// What a journal does on a store that others share.
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { seedWorld } from "../../gateway/session/setup.ts";
import { World, worldParts } from "../../gateway/session/world.ts";
import { realClock } from "../../world/clock.ts";
import { Journal } from "../../world/journal/journal.ts";
import { seedEntry } from "../../world/journal/seed-entry.ts";
import { Redactor } from "../../world/redaction/redactor.ts";
import { RedisStore } from "../../world/stores/redis/store.ts";
import { StoreError } from "../../world/stores/store.ts";
import { eventually } from "../support/eventually.ts";
import { MemoryStore } from "../support/memory-store.ts";
import { hasRedis, startRedis } from "../support/redis.ts";

const journalOn = (store, opening) => new Journal(store, opening, realClock, new Redactor());
const seed = () => seedEntry({ setup: {}, wall: realClock.now(), redactor: new Redactor() }, () => {});
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** Each gives a function that joins the one world again. */
const stores = {
  async memory() {
    const store = new MemoryStore(seed());
    return async () => journalOn(store, store.opening);
  },
  async redis() {
    const { url } = await startRedis();
    return async () => {
      const store = await RedisStore.connect(url, "w");
      onTestFinished(() => store.close());
      return journalOn(store, await store.open(seed()));
    };
  },
};

function increment(journal) {
  return journal.transact("agent", (tx) => {
    tx.record({ type: "notice" });
    return tx.next("n");
  });
}

describe.each(["memory", "redis"])("the %s store", (name) => {
  beforeEach(({ skip }) => skip(name === "redis" && !hasRedis));

  const journals = async (count) => Promise.all(upTo(count).map(await stores[name]()));

  test("lets racing writers take turns: no number is given twice, and all end with one journal", async () => {
    const all = await journals(5);
    const keepCounting = async (journal) => {
      const numbers = [];
      for (const _ of upTo(30)) numbers.push(await increment(journal));
      return numbers;
    };
    const numbers = (await Promise.all([...all, ...all].map(keepCounting))).flat();
    expect(numbers.sort((a, b) => a - b)).toEqual(upTo(300));
    const histories = await Promise.all(all.map((journal) => journal.history()));
    expect(histories).toEqual(all.map(() => histories[0]));
  });

  test("shows the latest state even to work that writes nothing", async () => {
    const [a, b] = await journals(2);
    await increment(a);
    expect(await b.transact("agent", (tx) => tx.next("n"))).toBe(2);
    expect(await increment(a)).toBe(2);
  });

  test("keeps nothing of work that throws, and the rest of its batch", async () => {
    const [journal] = await journals(1);
    const broken = journal.transact("agent", (tx) => {
      tx.next("n");
      throw new Error("boom");
    });
    const next = increment(journal);
    await expect(broken).rejects.toThrow("boom");
    expect([await next, journal.entries.length]).toEqual([1, 2]);
  });

  test("has one writer notice another's restart, even at the same length", async () => {
    const [a, b] = await journals(2);
    await increment(b);
    await a.restart(seed());
    await increment(a);
    expect([await increment(b), b.seed.epoch, b.entries.length]).toEqual([2, a.seed.epoch, 3]);
  });

  test("gives a late joiner the same state and the same history", async () => {
    const join = await stores[name]();
    const first = await join();
    for (const _ of upTo(250)) await Promise.all(upTo(10).map(() => increment(first)));
    const late = await join();
    expect(await increment(late)).toBe(2501);
    // Only Redis has snapshots, and the last was taken past entry 2048.
    expect(late.entries.length).toBe(name === "redis" ? 452 : 2502);
    expect(await late.history()).toEqual(await first.history());
  });
});

test.runIf(hasRedis)("an idle reader of a shared world follows it unasked", async () => {
  const join = await stores.redis();
  const [writer, idle] = [await join(), await join()];
  await increment(writer);
  await eventually(() => expect(idle.seq).toBe(1));
});

test("what a store did not take is not in the state", async () => {
  const store = new MemoryStore(seed());
  let isDown = true;
  const append = (...args) => (isDown ? Promise.reject(new Error("away")) : store.append(...args));
  const journal = journalOn({ append }, store.opening);
  await expect(increment(journal)).rejects.toThrow("away");
  isDown = false;
  expect(await increment(journal)).toBe(1);
});

test.each([
  ["goes into its journal later", false, ["seed", "notice"]],
  ["stays out of the next one, though the reset was not yet seen", true, ["seed"]],
])("an outage in one world %s", async (_what, isReset, types) => {
  const setup = { seed: {}, faults: [] };
  const store = new MemoryStore(seedWorld(setup).entry);
  const join = () => new World(store, store.opening, worldParts());
  const [hit, other] = [join(), join()];
  hit.noteOutage(new StoreError("away"));
  if (isReset) await other.reset(setup);
  await hit.close();
  expect((await other.history()).map(({ type }) => type)).toEqual(types);
});

test("old entries read back the same once they are packed, whole and from any place", async () => {
  const [packed, plain] = [true, false].map((packs) => {
    const { journal } = World.embedded({ seed: {}, faults: [], clock: "2026-01-01" });
    if (packs) journal.packOldEntries();
    return journal;
  });
  const read = (journal, agent) => journal.transact("agent", (tx) => tx.record({ type: "notice", agent }));
  for (const journal of [packed, plain])
    await Promise.all(
      upTo(1800).map((n) => (n > 500 && n < 1100 ? increment(journal) : read(journal, `é${n}`))),
    );
  const seen = (entries) => entries.map(({ seq, agent, changes }) => [seq, agent, seq && changes]);
  for (const [after, until] of [[-1], [0, 512], [511, 513], [1024, 1537], [1799]])
    expect(seen(packed.between(after, until))).toEqual(seen(plain.between(after, until)));
  expect(packed.between(511, 513).map(({ seq }) => seq)).toEqual([512, 513]);
  expect(packed.entries[1]).not.toBe(packed.entries[1]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { State } from "../../world/state/state.ts";
import { Transaction } from "../../world/transaction.ts";

const items = {
  name: "items",
  key: (row) => row.id,
  indexes: { rank: (row) => (row.rank === 0 ? undefined : [row.group, row.rank, row.id]) },
};
const small = fc.integer({ min: 0, max: 4 });
const write = fc.oneof(fc.record({ id: small, group: small, rank: small }), small);
const begin = (state) => new Transaction(state, "agent", { seq: 1, now: 0, wall: 0, chanceSeed: "0" });

function apply(tx, model, writes) {
  for (const one of writes) {
    if (typeof one === "number") tx.delete(items, one);
    else tx.put(items, one);
    if (typeof one === "number") model.delete(one);
    else model.set(one.id, one);
  }
}

test("an index agrees with sorting the rows, through writes, rollbacks and folding", () => {
  const property = fc.property(
    fc.array(write),
    fc.array(write),
    small,
    small,
    fc.boolean(),
    (kept, undone, group, rank, reverse) => {
      const [state, model] = [new State(), new Map()];
      const tx = begin(state);
      tx.scan(items, "rank");
      apply(tx, model, kept);
      const savepoint = tx.savepoint();
      apply(tx, new Map(), undone);
      tx.rollback(savepoint);
      tx.record({ type: "notice" });

      const sorted = [...model.values()]
        .filter((row) => row.rank > 0 && row.group === group)
        .sort((a, b) => a.rank - b.rank || a.id - b.id);
      const ordered = reverse ? sorted.toReversed() : sorted;
      for (const tables of [state, State.of([JSON.parse(JSON.stringify(tx.toEntry(0)))])]) {
        expect(tables.count(items)).toBe(model.size);
        expect([...tables.scan(items, "rank", { prefix: [group], reverse })]).toEqual(ordered);
        expect([...tables.scan(items, "rank", { prefix: [group], after: [group, rank], reverse })]).toEqual(
          ordered.filter((row) => (reverse ? row.rank < rank : row.rank > rank)),
        );
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

import sortedBtree from "sorted-btree";
import type { Key, Place, Range } from "./table.ts";

const BTree = sortedBtree.default;

/** This sorts after every key, so `[...prefix, END]` is just past all places that start with the prefix. */
const END = Symbol("end");
type Bound = readonly (Key | typeof END)[];

function compare(a: Bound, b: Bound): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const left = a[i] as Key | typeof END;
    const right = b[i] as Key | typeof END;
    if (left === right) continue;
    if (left === END) return 1;
    if (right === END) return -1;
    if (typeof left !== typeof right) return typeof left === "number" ? -1 : 1;
    return left < right ? -1 : 1;
  }
  return a.length - b.length;
}

export class OrderedIndex<Row> {
  private readonly tree = new BTree<Bound, Row>(undefined, compare);

  constructor(private readonly placeOf: (row: Row) => Place | undefined) {}

  replace(key: string, before: Row | undefined, after: Row | undefined): void {
    const from = before && this.placeOf(before);
    const to = after && this.placeOf(after);
    if (from && !(to && compare(from, to) === 0)) this.tree.delete([...from, key]);
    if (to) this.tree.set([...to, key], after);
  }

  *scan({ prefix = [], after, reverse }: Range): Iterable<Row> {
    const pairs = reverse
      ? this.tree.entriesReversed(after ?? [...prefix, END])
      : this.tree.entries(after ? [...after, END] : prefix);
    for (const [place, row] of pairs) {
      if (prefix.some((part, i) => place[i] !== part)) return;
      yield row;
    }
  }
}

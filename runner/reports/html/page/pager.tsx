import type { ComponentChildren, VNode } from "preact";
import { formatNumber } from "./format.ts";

interface Props {
  start: number;
  size: number;
  total: number;
  onMove(start: number): void;
  children?: ComponentChildren;
}

/** Only one page of a list is ever in the document, however long the list is. */
export function Pager({ start, size, total, onMove, children }: Props): VNode {
  const lastStart = Math.max(0, total - size);
  const moves: [name: string, to: number][] = [
    ["First", 0],
    ["Earlier", Math.max(0, start - size)],
    ["Later", Math.max(start, Math.min(lastStart, start + size))],
    ["Last", Math.max(start, lastStart)],
  ];
  const range = `${formatNumber(start + 1)}–${formatNumber(Math.min(total, start + size))} of ${formatNumber(total)}`;
  // A button that is truly disabled would drop the focus that had just pressed it.
  const buttons = moves.map(([name, to]) => (
    <button key={name} type="button" aria-disabled={to === start} onClick={() => onMove(to)}>
      {name}
    </button>
  ));
  return (
    <div class="pager">
      {total > 0 && <span class="muted">{range}</span>}
      {(total > size || start > 0) && buttons}
      {children}
    </div>
  );
}

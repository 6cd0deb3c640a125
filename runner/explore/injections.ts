// Which faults to try where, and in what order.
import { faultKinds } from "../../rules/faults/registry.ts";
import { describeRule, type Rule } from "../../rules/faults/rule.ts";
import type { Dish } from "./candidates.ts";
import type { Point } from "./points.ts";

/** One fault at one point. */
export interface Strike {
  dish: Dish;
  point: Point;
  rule: Rule;
  /** The clean run has no such point: only an earlier fault leads there. */
  isOnRetryPath: boolean;
  /** The lowest is tried first. */
  rank: number;
}

export function isStanding({ kind }: { kind: string }): boolean {
  return "imposes" in (faultKinds.get(kind) ?? {});
}

export function describeStrikes(strikes: readonly Strike[]): string {
  const describe = ({ rule }: Strike): string => describeRule(rule) + (rule.concurrent ? ", at once" : "");
  return strikes.map(describe).join(", then ");
}

/** A read of the clean run is left alone, unless the fault changes what it returns. */
export function strikesAt(point: Point, menu: readonly Dish[], isOnRetryPath: boolean): Strike[] {
  return menu.flatMap((dish, position) => {
    const stands = isStanding(dish.settings);
    if (!dish.suits(point) || (point.type === "read" && !isOnRetryPath && !stands)) return [];
    const { op, after = 0 } = point.aim;
    // A standing fault holds for the whole run, and touches only lists or searches.
    if (stands && !(dish.trouble === "stale" ? /search/ : /^/).test(op ?? "")) return [];
    const rule = { ...dish.settings, ...(stands ? { op } : point.aim) };
    const rank =
      position + (point.isGuarded ? 2.5 : 0) + (isOnRetryPath ? -menu.length : Math.min(after, 3) * 2);
    return { dish, point, rule, isOnRetryPath, rank };
  });
}

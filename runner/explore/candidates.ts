// The faults that are tried, the likeliest to find a bug first.
import { unknownName } from "../../rules/match/nearest.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { UsageError } from "../scenario/input.ts";
import type { Point } from "./points.ts";

/** What the agent is up against. Faults of one trouble that break an agent the same way have one cause. */
export type Trouble =
  | "uncertain"
  | "failed"
  | "throttled"
  | "refused"
  | "unseen"
  | "slow"
  | "crashed"
  | "redelivered"
  | "simultaneous"
  | "lost"
  | "overtaken"
  | "dropped"
  | "stale"
  | "paged";

export interface Dish {
  settings: Fields & { kind: string };
  trouble: Trouble;
  /** It passes, and a correct agent can survive it with any vendor. */
  isUsual: boolean;
  suits(point: Point): boolean;
}

const write = ({ type }: Point): boolean => type === "write";
const read = ({ type }: Point): boolean => type === "read";
const call = ({ type }: Point): boolean => type !== "delivery";
const delivery = ({ type }: Point): boolean => type === "delivery";

function usual(settings: Dish["settings"], trouble: Trouble, suits: Dish["suits"]): Dish {
  return { settings, trouble, suits, isUsual: true };
}

function harsh(settings: Dish["settings"], trouble: Trouble, suits: Dish["suits"]): Dish {
  return { settings, trouble, suits, isUsual: false };
}

const MENU: readonly Dish[] = [
  usual({ kind: "timeout", committed: true }, "uncertain", write),
  usual({ kind: "duplicate_delivery" }, "redelivered", ({ isRetried }) => isRetried === true),
  usual({ kind: "reset", committed: true }, "uncertain", write),
  usual({ kind: "error", status: 503 }, "failed", call),
  usual({ kind: "lost_delivery" }, "lost", ({ isRetried, sent }) => Boolean(isRetried && sent)),
  usual({ kind: "rate_limit", sticky: true }, "throttled", write),
  harsh({ kind: "crash", committed: true }, "crashed", write),
  harsh(
    { kind: "duplicate_delivery", concurrent: true },
    "simultaneous",
    ({ isRetried }) => isRetried === true,
  ),
  harsh({ kind: "stale_read" }, "stale", read),
  harsh({ kind: "short_pages" }, "paged", read),
  harsh({ kind: "late_commit" }, "unseen", write),
  harsh({ kind: "truncate" }, "uncertain", write),
  harsh({ kind: "latency", delayMs: 3500 }, "slow", write),
  harsh({ kind: "crash" }, "crashed", write),
  harsh({ kind: "timeout" }, "failed", write),
  harsh({ kind: "reject" }, "refused", write),
  harsh({ kind: "duplicate_write" }, "unseen", write),
  harsh({ kind: "delayed_delivery" }, "overtaken", delivery),
  harsh({ kind: "socket_drop" }, "dropped", ({ sent }) => sent?.overSocket === true),
  harsh({ kind: "partial" }, "uncertain", write),
  harsh({ kind: "auth_expired" }, "refused", write),
  harsh({ kind: "hang", committed: true }, "uncertain", write),
];

/** `wanted` holds kinds, `default` or `all`. */
export function menuFor(wanted: readonly string[] = ["default"]): Dish[] {
  const known = ["default", "all", ...new Set(MENU.map(({ settings }) => settings.kind))];
  const stray = wanted.find((name) => !known.includes(name));
  if (stray !== undefined) throw new UsageError(`--faults: ${unknownName("fault to explore", stray, known)}`);
  return MENU.filter(({ settings, isUsual }) =>
    ["all", settings.kind, isUsual && "default"].some((name) => name && wanted.includes(name)),
  );
}

// What the live page is served, and what it asks for.
import type { Reply } from "../../../fakes/contract/http.ts";
import type { World } from "../../../gateway/session/world.ts";
import { faultKinds } from "../../../rules/faults/registry.ts";
import type { SeedEntry } from "../../../world/journal/entry.ts";
import { htmlDocument } from "./document.ts";
import type { Feed } from "./model.ts";
import { faultViews } from "./run-view.ts";
import { serialize } from "./serialize.ts";
import { stateSteps } from "./state-steps.ts";
import { Timeline } from "./timeline.ts";

/** A long journal comes in parts, so that calls are answered in between. */
const ENTRIES_A_FEED = 2000;
const MOST_NOTICES = 50;
const PRIVATE = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

/** A reset brings a new seed, and the old one's timeline goes with it. */
const timelines = new WeakMap<SeedEntry, Timeline>();

function data(value: unknown): Reply {
  return { status: 200, headers: { "content-type": "application/json", ...PRIVATE }, body: serialize(value) };
}

export function livePage(): Reply {
  const { html, policy } = htmlDocument({ page: "live" });
  const headers = {
    ...PRIVATE,
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `${policy}; frame-ancestors 'none'`,
    "x-frame-options": "DENY",
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "same-origin",
  };
  return { status: 200, headers, body: html };
}

export interface Position {
  epoch?: string;
  after: number;
}

export async function liveFeed(world: World, title: string, position: Position): Promise<Reply> {
  // A gateway that joined from a snapshot has yet to read the entries before it.
  await world.journal.readAll();
  const { seed, tables, seq: head } = world.journal;
  const after = position.epoch === seed.epoch ? position.after : -1;
  const seq = Math.min(head, after + ENTRIES_A_FEED);
  const timeline = timelines.get(seed) ?? new Timeline(world.catalog.effects);
  timelines.set(seed, timeline.catchUp(world.journal.between(timeline.seq, seq)));

  const { incomplete, warnings } = timeline.reservations;
  const choices = { kinds: [...faultKinds.keys()], operations: world.catalog.operations.map(({ id }) => id) };
  return data({
    title,
    epoch: seed.epoch,
    seq,
    more: seq < head,
    rows: timeline.changedBetween(after, seq),
    counts: timeline.counts,
    faults: faultViews(tables),
    incomplete: incomplete.slice(-MOST_NOTICES),
    warnings: warnings.slice(-MOST_NOTICES),
    choices: after < 0 ? choices : undefined,
  } satisfies Feed);
}

export async function liveSteps(world: World): Promise<Reply> {
  return data(stateSteps(await world.journal.history(), world.catalog));
}

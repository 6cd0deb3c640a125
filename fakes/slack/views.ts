// Modals and home tabs.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { first } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { record, slackError, structured } from "./arguments.ts";
import { enforce, VIEWS } from "./blocks.ts";
import { defineMethod } from "./method.ts";
import { knownUser } from "./people.ts";
import { rewriteBlocks } from "./rewriting.ts";
import { newId, secondsNow } from "./tables.ts";
import { exchange, showView, type View, views } from "./view-rows.ts";
import { wordsIn } from "./words.ts";

const MAX_BYTES = 250_000;
const MAX_DEPTH = 3;

// A trigger opens one modal, and the other calls replace what was there, so none of these can pile up.
const shown = {
  data: z.object({ view_id: z.string(), user: z.string(), view: record }),
  says: ({ view }: { view: Fields }) => wordsIn(view).join("\n"),
  repeatable: true,
};
const opened = defineEffect({ kind: "slack.view.open", ...shown });
const updated = defineEffect({ kind: "slack.view.update", ...shown });
const published = defineEffect({ kind: "slack.view.publish", ...shown });

type Frame = Omit<View, "hash" | "body">;

function withExternalId(tx: Tx, id: string): View | undefined {
  return first(tx.scan(views, "external", { prefix: [id] }));
}

function latest(tx: Tx, user: string, type: View["type"]): View | undefined {
  return first(tx.scan(views, "user", { prefix: [user, type], reverse: true }));
}

function newFrame(tx: Tx, user: string, type: View["type"], below?: View): Frame {
  const id = newId(tx, "V");
  const stack = { depth: (below?.depth ?? 0) + 1, root_view_id: below?.root_view_id ?? id };
  return { id, position: tx.next("slack.views"), type, user, ...stack, previous_view_id: below?.id ?? null };
}

function show(tx: Tx, frame: Frame, view: Fields, effect: typeof opened): Fields {
  enforce(tx, VIEWS[frame.type], view, "/view", "invalid_arguments");
  const blocks = view.blocks as Fields[];
  if (
    frame.type === "modal" &&
    !view.submit &&
    blocks.some((one) => one.type === "input" && !one.dispatch_action)
  )
    throw slackError("invalid_arguments", {
      message: "must define submit to use an input block [json-pointer:/view]",
    });
  if (Buffer.byteLength(JSON.stringify(view)) > MAX_BYTES) throw slackError("view_too_large");
  const holder = view.external_id ? withExternalId(tx, String(view.external_id)) : undefined;
  if (holder && holder.id !== frame.id) throw slackError("duplicate_external_id");
  const hash = `${secondsNow(tx)}.${tx.chance.hex(8)}`;
  const stored = tx.put(views, { ...frame, hash, body: { ...view, blocks: rewriteBlocks(tx, blocks) } });
  tx.emit(effect, { view_id: stored.id, user: stored.user, view });
  return { view: showView(stored) };
}

function checkHash(before: View | undefined, hash: string | undefined): void {
  if (hash && before && hash !== before.hash) throw slackError("hash_conflict", { conflict: true });
}

const view = structured(record);
const hash = z.string().optional();

const open = defineMethod({
  name: "views.open",
  effects: [opened],
  unverified: [
    "A seeded trigger lasts until it is used, not 3 seconds.",
    "A modal is submitted only by a turn whose `event` says so.",
  ],
  input: { trigger_id: z.string(), view },
  run: (tx, input) => show(tx, newFrame(tx, exchange(tx, input.trigger_id), "modal"), input.view, opened),
});

const push = defineMethod({
  name: "views.push",
  effects: [opened],
  unverified: [
    "It goes on top of the latest modal of the trigger's user, and gives not_found if there is none.",
  ],
  input: { trigger_id: z.string(), view },
  run(tx, input) {
    const user = exchange(tx, input.trigger_id);
    const below = latest(tx, user, "modal");
    if (!below) throw slackError("not_found");
    if (below.depth >= MAX_DEPTH) throw slackError("push_limit_reached");
    return show(tx, newFrame(tx, user, "modal", below), input.view, opened);
  },
});

const update = defineMethod({
  name: "views.update",
  target: ["view_id", "external_id"],
  effects: [updated],
  input: { view_id: z.string().optional(), external_id: z.string().optional(), view, hash },
  run(tx, { view_id, external_id, ...input }) {
    if (!view_id && !external_id)
      throw slackError("invalid_arguments", { message: "must provide view_id or external_id" });
    const before = view_id ? tx.get(views, view_id) : withExternalId(tx, String(external_id));
    if (!before) throw slackError("not_found");
    checkHash(before, input.hash);
    const kept = before.body.external_id ? { external_id: before.body.external_id } : {};
    return show(tx, before, { ...kept, ...input.view }, updated);
  },
});

const publish = defineMethod({
  name: "views.publish",
  target: ["user_id"],
  effects: [published],
  unverified: ["The home tab is always enabled."],
  input: { user_id: z.string(), view, hash },
  run(tx, input) {
    const user = knownUser(tx, input.user_id).id;
    const before = latest(tx, user, "home");
    checkHash(before, input.hash);
    return show(tx, before ?? newFrame(tx, user, "home"), input.view, published);
  },
});

export const viewMethods = [open, push, update, publish];

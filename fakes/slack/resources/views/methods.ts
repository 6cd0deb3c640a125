// These methods open and update modals and home tabs.
import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import { first, type Table } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { jsonEncoded, jsonObject, optionalString } from "../../wire/arguments.ts";
import { orRefuse, slackError } from "../../wire/errors.ts";
import { checkBlockKit, VIEW_RULES } from "../formatting/blocks.ts";
import { rewriteBlocks } from "../formatting/rewriting.ts";
import { newId, secondsNow } from "../ids.ts";
import { collectText } from "../messages/text.ts";
import { defineMethod } from "../method.ts";
import { APP, TEAM } from "../tables.ts";
import { requireUser } from "../users/store.ts";
import { redeemTrigger } from "./triggers.ts";

const MAX_BYTES = 250_000;
const MAX_DEPTH = 3;

interface View {
  id: string;
  position: number;
  type: "modal" | "home";
  user: string;
  hash: string;
  /** The depth is 1 for a modal that was opened, and one more for each that is pushed on top. */
  depth: number;
  root_view_id: string;
  previous_view_id: string | null;
  /** The view as it is read back. */
  body: Fields;
}

export const views: Table<View, "user" | "external"> = {
  name: "slack.views",
  key: (row) => row.id,
  indexes: {
    user: (row) => [row.user, row.type, row.position],
    external: ({ body }) => (body.external_id ? [String(body.external_id)] : undefined),
  },
};

export function showView({ id, hash, root_view_id, previous_view_id, body }: View): Fields {
  return {
    id,
    team_id: TEAM.id,
    ...{ close: null, submit: null, private_metadata: "", callback_id: "", external_id: "" },
    ...{ clear_on_close: false, notify_on_close: false },
    ...body,
    state: { values: {} },
    ...{ hash, root_view_id, previous_view_id },
    app_id: APP.id,
    bot_id: APP.botId,
  };
}

// A trigger opens one modal, and the other calls replace what was there, so a repeat never leaves a duplicate.
const viewEffect = {
  data: z.object({ view_id: z.string(), user: z.string(), view: jsonObject }),
  says: ({ view }: { view: Fields }) => collectText(view).join("\n"),
  repeatable: true,
};
const opened = defineEffect({ kind: "slack.view.open", ...viewEffect });
const updated = defineEffect({ kind: "slack.view.update", ...viewEffect });
const published = defineEffect({ kind: "slack.view.publish", ...viewEffect });

/** A slot is what stays the same when a view is replaced: its id, its user and its place in a stack of modals. */
type ViewSlot = Omit<View, "hash" | "body">;

function findByExternalId(tx: Tx, id: string): View | undefined {
  return first(tx.scan(views, "external", { prefix: [id] }));
}

function latestView(tx: Tx, user: string, type: View["type"]): View | undefined {
  return first(tx.scan(views, "user", { prefix: [user, type], reverse: true }));
}

function createSlot(tx: Tx, user: string, type: View["type"], below?: View): ViewSlot {
  const id = newId(tx, "V");
  const stack = { depth: (below?.depth ?? 0) + 1, root_view_id: below?.root_view_id ?? id };
  return { id, position: tx.next("slack.views"), type, user, ...stack, previous_view_id: below?.id ?? null };
}

function saveView(tx: Tx, slot: ViewSlot, view: Fields, effect: typeof opened): Fields {
  checkBlockKit(tx, VIEW_RULES[slot.type], view, "/view", "invalid_arguments");
  const blocks = view.blocks as Fields[];
  const needsSubmit = blocks.some((block) => block.type === "input" && !block.dispatch_action);
  if (slot.type === "modal" && needsSubmit && !view.submit)
    throw slackError("invalid_arguments", {
      message: "must define submit to use an input block [json-pointer:/view]",
    });
  if (Buffer.byteLength(JSON.stringify(view)) > MAX_BYTES) throw slackError("view_too_large");
  const existing = view.external_id ? findByExternalId(tx, String(view.external_id)) : undefined;
  if (existing && existing.id !== slot.id) throw slackError("duplicate_external_id");
  const hash = `${secondsNow(tx)}.${tx.chance.hex(8)}`;
  const stored = tx.put(views, { ...slot, hash, body: { ...view, blocks: rewriteBlocks(tx, blocks) } });
  tx.emit(effect, { view_id: stored.id, user: stored.user, view });
  return { view: showView(stored) };
}

function checkHash(before: View | undefined, hash: string | undefined): void {
  if (hash && before && hash !== before.hash) throw slackError("hash_conflict", { conflict: true });
}

const view = jsonEncoded(jsonObject);
const hash = optionalString;

const open = defineMethod("views.open", {
  effects: [opened],
  unverified: [
    "A seeded trigger lasts until it is used, not 3 seconds.",
    "A modal is submitted only by a turn whose `event` says so.",
  ],
  input: { trigger_id: z.string(), view },
  run: (tx, input) =>
    saveView(tx, createSlot(tx, redeemTrigger(tx, input.trigger_id), "modal"), input.view, opened),
});

const push = defineMethod("views.push", {
  effects: [opened],
  unverified: [
    "It goes on top of the latest modal of the trigger's user, and gives not_found if there is none.",
  ],
  input: { trigger_id: z.string(), view },
  run(tx, input) {
    const user = redeemTrigger(tx, input.trigger_id);
    const below = orRefuse(latestView(tx, user, "modal"), "not_found");
    if (below.depth >= MAX_DEPTH) throw slackError("push_limit_reached");
    return saveView(tx, createSlot(tx, user, "modal", below), input.view, opened);
  },
});

const update = defineMethod("views.update", {
  target: ["view_id", "external_id"],
  effects: [updated],
  input: { view_id: optionalString, external_id: optionalString, view, hash },
  run(tx, { view_id, external_id, ...input }) {
    if (!view_id && !external_id)
      throw slackError("invalid_arguments", { message: "must provide view_id or external_id" });
    const found = view_id ? tx.get(views, view_id) : findByExternalId(tx, String(external_id));
    const before = orRefuse(found, "not_found");
    checkHash(before, input.hash);
    const kept = before.body.external_id ? { external_id: before.body.external_id } : {};
    return saveView(tx, before, { ...kept, ...input.view }, updated);
  },
});

const publish = defineMethod("views.publish", {
  effects: [published],
  unverified: ["The home tab is always enabled."],
  input: { user_id: z.string(), view, hash },
  run(tx, input) {
    const user = requireUser(tx, input.user_id).id;
    const before = latestView(tx, user, "home");
    checkHash(before, input.hash);
    return saveView(tx, before ?? createSlot(tx, user, "home"), input.view, published);
  },
});

export const viewMethods = [open, push, update, publish];

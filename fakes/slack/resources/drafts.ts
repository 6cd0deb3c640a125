// Drafts and canvases have no Web API method here. Only the tools of mcp.slack.com reach them.
import { z } from "zod";
import { defineEffect } from "../../../world/effect.ts";
import type { Table } from "../../../world/state/table.ts";
import { orRefuse, slackError } from "../wire/errors.ts";
import { resolveDestination, withChannelId } from "./channels/access.ts";
import { newId } from "./ids.ts";
import { channelRef, channelRefOf } from "./messages/text.ts";
import { defineMethod } from "./method.ts";

type SavedDraft = { id: string; channel: string; thread_ts?: string; user: string; text: string };
type Canvas = { id: string; title: string; content: string };

export const drafts: Table<SavedDraft, "channel"> = {
  name: "slack.drafts",
  key: (row) => `${row.channel} ${row.thread_ts} ${row.user}`,
  indexes: { channel: (row) => [row.channel] },
};

export const canvases: Table<Canvas, "title"> = {
  name: "slack.canvases",
  key: (row) => row.id,
  indexes: { title: (row) => [row.title] },
};

const drafted = defineEffect({
  kind: "slack.draft.create",
  data: z.object({ ...channelRef, text: z.string(), thread_ts: z.string().optional() }),
  internal: true,
});

const saveDraft = defineMethod("draft.create", {
  source: "memory",
  unverified: ["A thread holds a draft of its own, apart from its channel's."],
  effects: [drafted],
  input: { channel: z.string(), text: z.string(), thread_ts: z.string().optional() },
  canonical: withChannelId,
  run(tx, { channel: reference, text, thread_ts }, me) {
    const channel = resolveDestination(tx, reference, me);
    const draft = { id: newId(tx, "Dr"), channel: channel.id, thread_ts, user: me, text };
    if (tx.get(drafts, drafts.key(draft))) throw slackError("attached_draft_exists");
    tx.emit(drafted, { ...channelRefOf(channel), text, thread_ts });
    return tx.put(drafts, draft);
  },
});

const canvasFields = { title: z.string(), content: z.string() };

const canvasCreated = defineEffect({
  kind: "slack.canvas.create",
  data: z.object({ id: z.string(), ...canvasFields }),
  generated: ["id"],
  says: ({ title, content }) => `${title}\n${content}`,
});

const createCanvas = defineMethod("canvas.create", {
  source: "memory",
  effects: [canvasCreated],
  input: canvasFields,
  run(tx, { title, content }) {
    const canvas = tx.put(canvases, { id: newId(tx, "F"), title, content });
    tx.emit(canvasCreated, canvas);
    return canvas;
  },
});

const readCanvas = defineMethod("canvas.get", {
  source: "memory",
  input: { id: z.string() },
  run: (tx, { id }) => orRefuse(tx.get(canvases, id), "canvas_not_found"),
});

export const draftOperations = [saveDraft, createCanvas, readCanvas];

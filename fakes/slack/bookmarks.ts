import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import { unsupported } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";
import type { Table, Tables } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { changesBetween, changesSchema } from "../shared/changes.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { readableChannel, writableChannel } from "./access.ts";
import { slackError, textual } from "./arguments.ts";
import { defineMethod } from "./method.ts";
import { newId, secondsNow } from "./tables.ts";
import { place, placeOf } from "./words.ts";

const MAX_BOOKMARKS = 100;

interface Bookmark {
  id: string;
  position: number;
  channel_id: string;
  title: string;
  link: string;
  emoji: string;
  date_created: number;
  date_updated: number;
  last_updated_by_user_id: string;
}

const bookmarks: Table<Bookmark, "channel"> = {
  name: "slack.bookmarks",
  key: (row) => row.id,
  indexes: { channel: (row) => [row.channel_id, row.position] },
};

export function bookmarksIn(tables: Tables, channel: string): Bookmark[] {
  return [...tables.scan(bookmarks, "channel", { prefix: [channel] })];
}

export function addBookmark(
  tx: Tx,
  {
    id = newId(tx, "Bk"),
    emoji = "",
    ...fields
  }: Pick<Bookmark, "channel_id" | "title" | "link"> & Partial<Bookmark>,
  by: string,
): Bookmark {
  const stamps = { date_created: secondsNow(tx), date_updated: 0, last_updated_by_user_id: by };
  return tx.put(bookmarks, { ...fields, id, emoji, position: tx.next("slack.bookmarks"), ...stamps });
}

export function showBookmark({ position, ...bookmark }: Bookmark): Fields {
  return { ...bookmark, type: "link", rank: position.toString(36).padStart(4, "0") };
}

function bookmarkName(id: string): string {
  return `Slack bookmark ${id}`;
}

function read(tx: Tx, bookmark: Bookmark): Fields {
  tx.noteRead(bookmarkName(bookmark.id));
  return showBookmark(bookmark);
}

function checkLink(link: string): void {
  if (!/^https?:\/\//i.test(link) || !URL.canParse(link)) throw slackError("invalid_link");
}

function knownBookmark(tx: Tx, channel: string, id: string): Bookmark {
  const bookmark = tx.get(bookmarks, id);
  if (bookmark?.channel_id !== channel) throw slackError("not_found");
  return bookmark;
}

const FIELDS = { title: z.string(), link: z.string(), emoji: z.string() };
const named = { ...place, bookmark_id: z.string() };

const added = defineEffect({
  kind: "slack.bookmark.add",
  data: z.object({ ...named, ...FIELDS }),
  generated: ["bookmark_id"],
});

const add = defineMethod({
  name: "bookmarks.add",
  scopes: ["bookmarks:write"],
  target: ["channel_id"],
  effects: [added],
  input: {
    channel_id: z.string(),
    title: textual,
    type: z.string(),
    link: z.string().default(""),
    emoji: z.string().default(""),
  },
  run(tx, { channel_id, title, type, link, emoji }, me) {
    const channel = writableChannel(tx, channel_id, me);
    if (type.endsWith("folder")) throw unsupported("folders of Slack bookmarks");
    if (type !== "link") throw slackError("invalid_bookmark_type");
    checkLink(link);
    if (bookmarksIn(tx, channel_id).length >= MAX_BOOKMARKS) throw slackError("too_many_bookmarks");
    const bookmark = addBookmark(tx, { channel_id, title, link, emoji }, me);
    tx.emit(added, { ...placeOf(channel), bookmark_id: bookmark.id, title, link, emoji });
    return { bookmark: read(tx, bookmark) };
  },
});

const updated = defineEffect({
  kind: "slack.bookmark.update",
  data: z.object({ ...named, changes: changesSchema(FIELDS) }),
  exempt: ["changes.*.from"],
  revises: ({ bookmark_id, changes }) => ({ record: bookmarkName(bookmark_id), changes }),
});

const edit = defineMethod({
  name: "bookmarks.edit",
  scopes: ["bookmarks:write"],
  target: ["channel_id", "bookmark_id"],
  effects: [updated],
  input: { channel_id: z.string(), bookmark_id: z.string(), ...z.object(FIELDS).partial().shape },
  run(tx, { channel_id, bookmark_id, title, link, emoji }, me) {
    const channel = writableChannel(tx, channel_id, me);
    const before = knownBookmark(tx, channel_id, bookmark_id);
    if (link !== undefined) checkLink(link);
    const stamps = { date_updated: secondsNow(tx), last_updated_by_user_id: me };
    const after = tx.put(bookmarks, { ...before, ...withoutUndefined({ title, link, emoji }), ...stamps });
    const changes = changesBetween(before, after, ["title", "link", "emoji"]);
    tx.emit(updated, { ...placeOf(channel), bookmark_id, changes });
    return { bookmark: showBookmark(after) };
  },
});

const removed = defineEffect({ kind: "slack.bookmark.remove", data: z.object(named) });

const remove = defineMethod({
  name: "bookmarks.remove",
  scopes: ["bookmarks:write"],
  target: ["channel_id", "bookmark_id"],
  effects: [removed],
  input: { channel_id: z.string(), bookmark_id: z.string() },
  run(tx, { channel_id, bookmark_id }, me) {
    const channel = writableChannel(tx, channel_id, me);
    tx.delete(bookmarks, knownBookmark(tx, channel_id, bookmark_id).id);
    tx.emit(removed, { ...placeOf(channel), bookmark_id });
    return {};
  },
});

const list = defineMethod({
  name: "bookmarks.list",
  scopes: ["bookmarks:read"],
  target: ["channel_id"],
  input: { channel_id: z.string() },
  run: (tx, { channel_id }, me) => ({
    bookmarks: bookmarksIn(tx, readableChannel(tx, channel_id, me).id).map((one) => read(tx, one)),
  }),
});

export const bookmarkMethods = [add, edit, remove, list];

import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import { unsupported } from "../../../../world/failure.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Table, Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { looseText } from "../../../contract/tool.ts";
import { changesBetween, changesSchema } from "../../../shared/changes.ts";
import { withoutUndefined } from "../../../shared/seeding.ts";
import { slackError } from "../../wire/errors.ts";
import { newId, secondsNow } from "../ids.ts";
import { channelRef, channelRefOf } from "../messages/text.ts";
import { defineMethod } from "../method.ts";
import { readableChannel, writableChannel } from "./access.ts";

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

type NewBookmark = Pick<Bookmark, "channel_id" | "title" | "link"> & Partial<Bookmark>;

export function addBookmark(tx: Tx, given: NewBookmark, by: string): Bookmark {
  const { id = newId(tx, "Bk"), emoji = "", ...fields } = given;
  const stamps = { date_created: secondsNow(tx), date_updated: 0, last_updated_by_user_id: by };
  return tx.put(bookmarks, { ...fields, id, emoji, position: tx.next("slack.bookmarks"), ...stamps });
}

export function showBookmark({ position, ...bookmark }: Bookmark): Fields {
  return { ...bookmark, type: "link", rank: position.toString(36).padStart(4, "0") };
}

function bookmarkName(id: string): string {
  return `Slack bookmark ${id}`;
}

function readBookmark(tx: Tx, bookmark: Bookmark): Fields {
  tx.noteRead(bookmarkName(bookmark.id));
  return showBookmark(bookmark);
}

function checkLink(link: string): void {
  if (!/^https?:\/\//i.test(link) || !URL.canParse(link)) throw slackError("invalid_link");
}

function requireBookmark(tx: Tx, channel: string, id: string): Bookmark {
  const bookmark = tx.get(bookmarks, id);
  if (bookmark?.channel_id !== channel) throw slackError("not_found");
  return bookmark;
}

const FIELDS = { title: z.string(), link: z.string(), emoji: z.string() };
const onBookmark = { scopes: ["bookmarks:write"], target: ["channel_id", "bookmark_id"] } as const;
const bookmarkRef = { ...channelRef, bookmark_id: z.string() };

const added = defineEffect({
  kind: "slack.bookmark.add",
  data: z.object({ ...bookmarkRef, ...FIELDS }),
  generated: ["bookmark_id"],
});

const add = defineMethod({
  name: "bookmarks.add",
  scopes: ["bookmarks:write"],
  target: ["channel_id"],
  effects: [added],
  input: {
    channel_id: z.string(),
    title: looseText,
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
    tx.emit(added, { ...channelRefOf(channel), bookmark_id: bookmark.id, title, link, emoji });
    return { bookmark: readBookmark(tx, bookmark) };
  },
});

const updated = defineEffect({
  kind: "slack.bookmark.update",
  data: z.object({ ...bookmarkRef, changes: changesSchema(FIELDS) }),
  exempt: ["changes.*.from"],
  revises: ({ bookmark_id, changes }) => ({ record: bookmarkName(bookmark_id), changes }),
});

const edit = defineMethod({
  name: "bookmarks.edit",
  ...onBookmark,
  effects: [updated],
  input: { channel_id: z.string(), bookmark_id: z.string(), ...z.object(FIELDS).partial().shape },
  run(tx, { channel_id, bookmark_id, title, link, emoji }, me) {
    const channel = writableChannel(tx, channel_id, me);
    const before = requireBookmark(tx, channel_id, bookmark_id);
    if (link !== undefined) checkLink(link);
    const stamps = { date_updated: secondsNow(tx), last_updated_by_user_id: me };
    const after = tx.put(bookmarks, { ...before, ...withoutUndefined({ title, link, emoji }), ...stamps });
    const changes = changesBetween(before, after, ["title", "link", "emoji"]);
    tx.emit(updated, { ...channelRefOf(channel), bookmark_id, changes });
    return { bookmark: showBookmark(after) };
  },
});

const removed = defineEffect({ kind: "slack.bookmark.remove", data: z.object(bookmarkRef) });

const remove = defineMethod({
  name: "bookmarks.remove",
  ...onBookmark,
  effects: [removed],
  input: { channel_id: z.string(), bookmark_id: z.string() },
  run(tx, { channel_id, bookmark_id }, me) {
    const channel = writableChannel(tx, channel_id, me);
    tx.delete(bookmarks, requireBookmark(tx, channel_id, bookmark_id).id);
    tx.emit(removed, { ...channelRefOf(channel), bookmark_id });
  },
});

const list = defineMethod({
  name: "bookmarks.list",
  scopes: ["bookmarks:read"],
  target: ["channel_id"],
  input: { channel_id: z.string() },
  run(tx, { channel_id }, me) {
    const { id } = readableChannel(tx, channel_id, me);
    return { bookmarks: bookmarksIn(tx, id).map((bookmark) => readBookmark(tx, bookmark)) };
  },
});

export const bookmarkMethods = [add, edit, remove, list];

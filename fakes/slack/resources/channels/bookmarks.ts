import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import { unsupported } from "../../../../world/failure.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Table, Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { looseText } from "../../../contract/tool.ts";
import { changesBetween, changesSchema } from "../../../shared/changes.ts";
import { withoutUndefined } from "../../../shared/seeding.ts";
import type { Parsed } from "../../wire/arguments.ts";
import { slackError } from "../../wire/errors.ts";
import { newId, secondsNow } from "../ids.ts";
import { channelRef, channelRefOf, recordName } from "../messages/text.ts";
import { defineMethod } from "../method.ts";
import { readableChannel, writableChannel } from "./access.ts";

const MAX_BOOKMARKS = 100;

const EDITABLE_FIELDS = { title: z.string(), link: z.string(), emoji: z.string() };

interface Bookmark extends Parsed<typeof EDITABLE_FIELDS> {
  id: string;
  position: number;
  channel_id: string;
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

function readBookmark(tx: Tx, bookmark: Bookmark): Fields {
  tx.noteRead(recordName("bookmark", bookmark.id));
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

const bookmarkRef = { ...channelRef, bookmark_id: z.string() };

const added = defineEffect({
  kind: "slack.bookmark.add",
  data: z.object({ ...bookmarkRef, ...EDITABLE_FIELDS }),
  generated: ["bookmark_id"],
});

const add = defineMethod("bookmarks.add", {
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
  data: z.object({ ...bookmarkRef, changes: changesSchema(EDITABLE_FIELDS) }),
  exempt: ["changes.*.from"],
  revises: ({ bookmark_id, changes }) => ({ record: recordName("bookmark", bookmark_id), changes }),
});

const edit = defineMethod("bookmarks.edit", {
  effects: [updated],
  input: { channel_id: z.string(), bookmark_id: z.string(), ...z.object(EDITABLE_FIELDS).partial().shape },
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

const remove = defineMethod("bookmarks.remove", {
  effects: [removed],
  input: { channel_id: z.string(), bookmark_id: z.string() },
  run(tx, { channel_id, bookmark_id }, me) {
    const channel = writableChannel(tx, channel_id, me);
    tx.delete(bookmarks, requireBookmark(tx, channel_id, bookmark_id).id);
    tx.emit(removed, { ...channelRefOf(channel), bookmark_id });
  },
});

const list = defineMethod("bookmarks.list", {
  input: { channel_id: z.string() },
  run(tx, { channel_id }, me) {
    const { id } = readableChannel(tx, channel_id, me);
    return { bookmarks: bookmarksIn(tx, id).map((bookmark) => readBookmark(tx, bookmark)) };
  },
});

export const bookmarkMethods = [add, edit, remove, list];

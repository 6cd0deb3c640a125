import type { Fields } from "../../world/entry.ts";
import type { Table, Tables } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";

export const TEAM = { id: "T0EXAMPLE01", name: "Example", url: "https://example.slack.com/" };
export const APP = { id: "A0EXAMPLE01", botId: "B0EXAMPLE01", name: "agent" };

export interface User {
  id: string;
  name: string;
  real_name: string;
  profile: Fields;
  is_bot: boolean;
  [field: string]: unknown;
}

export interface Channel {
  id: string;
  position: number;
  name?: string;
  created: number;
  /** Without it, everyone is a member. */
  members?: string[];
  is_private?: boolean;
  is_archived?: boolean;
  is_im?: boolean;
  /** The other side of a direct message. */
  user?: string;
  topic?: string;
  purpose?: string;
  [field: string]: unknown;
}

export interface Message {
  channel: string;
  ts: string;
  user: string;
  text: string;
  thread_ts?: string;
  subtype?: string;
  reply_count?: number;
  reply_users?: string[];
  reactions?: { name: string; users: string[]; count: number }[];
  metadata?: Fields;
  [field: string]: unknown;
}

/** A `ts` in microseconds, which a double holds exactly. */
export function micros(ts: string): number {
  const [seconds = "", fraction = ""] = ts.split(".");
  return Number(seconds) * 1e6 + Number(fraction.padEnd(6, "0").slice(0, 6));
}

export function tsAt(microseconds: number): string {
  return `${Math.floor(microseconds / 1e6)}.${String(microseconds % 1e6).padStart(6, "0")}`;
}

function isReply(message: Message): boolean {
  return message.thread_ts !== undefined && message.thread_ts !== message.ts;
}

export const users: Table<User, "id"> = {
  name: "slack.users",
  key: (row) => row.id,
  indexes: { id: (row) => [row.id] },
};

export const channels: Table<Channel, "position" | "name" | "partner"> = {
  name: "slack.channels",
  key: (row) => row.id,
  indexes: {
    position: (row) => [row.position],
    name: (row) => (row.name === undefined ? undefined : [row.name]),
    partner: (row) => (row.is_im && row.user ? [row.user] : undefined),
  },
};

export const messages: Table<Message, "all" | "history" | "replies"> = {
  name: "slack.messages",
  key: (row) => `${row.channel}/${row.ts}`,
  indexes: {
    all: (row) => [row.channel, micros(row.ts)],
    history: (row) =>
      isReply(row) && row.subtype !== "thread_broadcast" ? undefined : [row.channel, micros(row.ts)],
    replies: (row) => (isReply(row) ? [row.channel, row.thread_ts as string, micros(row.ts)] : undefined),
  },
};

export const workspace: Table<{ bot_user_id: string }> = { name: "slack.workspace", key: () => "workspace" };

export function botId(tables: Tables): string {
  return tables.get(workspace, "workspace")?.bot_user_id ?? "UBOT";
}

export function messageAt(tables: Tables, channel: string, ts: string): Message | undefined {
  return tables.get(messages, `${channel}/${ts}`);
}

/** A prefix and ten upper-case characters. */
export function newId(tx: Tx, prefix: "C" | "D" | "U"): string {
  return `${prefix}0${tx.chance.hex(9).toUpperCase()}`;
}

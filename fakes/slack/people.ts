// How a user is stored, found and shown.
import type { Fields } from "../../world/journal/entry.ts";
import { first, type Tables } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { slackError } from "./arguments.ts";
import { APP, botId, settingsOf, TEAM, type User, users } from "./tables.ts";

export const USER_DEFAULTS = {
  team_id: TEAM.id,
  deleted: false,
  color: "4bbe2e",
  tz: "Etc/UTC",
  tz_label: "Coordinated Universal Time",
  tz_offset: 0,
  is_admin: false,
  is_owner: false,
  is_primary_owner: false,
  is_restricted: false,
  is_ultra_restricted: false,
  is_bot: false,
  is_app_user: false,
  updated: 0,
};

/** It is in every workspace, and Slack does not call it a bot. It has no row. */
export const SLACKBOT: User = {
  id: "USLACKBOT",
  name: "slackbot",
  real_name: "Slackbot",
  profile: {},
  is_bot: false,
};

/** Stands in for a human where the seed has none. */
const SOMEONE: User = { id: "U0PERSON001", name: "person", real_name: "person", profile: {}, is_bot: false };

export function addUser(tx: Tx, fields: Partial<User> & { id: string }): User {
  const { name = fields.id.toLowerCase(), real_name = name, profile = {}, is_bot = false } = fields;
  return tx.put(users, { ...fields, name, real_name, profile, is_bot });
}

export function userById(tables: Tables, id: string): User | undefined {
  return tables.get(users, id) ?? [SLACKBOT, SOMEONE].find((user) => user.id === id);
}

export function knownUser(tables: Tables, id: string): User {
  const user = userById(tables, id);
  if (!user) throw slackError("user_not_found");
  return user;
}

export function userByEmail(tables: Tables, email: string): User | undefined {
  return first(tables.scan(users, "email", { prefix: [email.toLowerCase()] }));
}

/** By id, name or email. */
export function findUser(tables: Tables, who: string): User | undefined {
  return (
    userById(tables, who) ?? first(tables.scan(users, "name", { prefix: [who] })) ?? userByEmail(tables, who)
  );
}

/** The user with this id, name or email, who is added if new. With no one named, it is the first human. */
export function person(tx: Tx, who: string | undefined): string {
  const known = who === undefined ? (first(tx.scan(users, "humans")) ?? SOMEONE) : findUser(tx, who);
  if (known === SOMEONE) return addUser(tx, SOMEONE).id;
  return (known ?? addUser(tx, { id: String(who) })).id;
}

/** Whose the user token is. */
export function tokenOwner(tables: Tables): string {
  return settingsOf(tables).token_user_id ?? (first(tables.scan(users, "humans")) ?? SOMEONE).id;
}

/** Who a call is from: the bot, the owner of a user token, or a human when a turn performs it. */
export function actorId(tx: Tx, actor: string | undefined): string {
  return tx.by === "person" ? person(tx, actor) : (actor ?? botId(tx));
}

export function images(owner: string, sizes: readonly number[]): Fields {
  return Object.fromEntries(
    sizes.map((size) => [`image_${size}`, `https://avatars.example.com/${owner}_${size}.png`]),
  );
}

export function showProfile(user: User, withEmail = true): Fields {
  const [first_name = "", ...rest] = user.real_name.split(" ");
  const { email, ...profile } = user.profile;
  return {
    real_name: user.real_name,
    real_name_normalized: user.real_name,
    display_name: user.name,
    display_name_normalized: profile.display_name ?? user.name,
    first_name,
    last_name: rest.join(" "),
    title: "",
    phone: "",
    status_text: "",
    status_emoji: "",
    status_expiration: 0,
    team: TEAM.id,
    ...images(user.id, [24, 32, 48, 72, 192, 512]),
    ...(user.is_bot ? { bot_id: APP.botId } : {}),
    ...profile,
    ...(withEmail && email !== undefined ? { email } : {}),
  };
}

export function showUser(user: User, withEmail = true): Fields {
  return { ...USER_DEFAULTS, ...user, profile: showProfile(user, withEmail) };
}

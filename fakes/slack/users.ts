import { z } from "zod";
import type { Fields } from "../../world/entry.ts";
import { first } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { defineOperation } from "../service.ts";
import { APP, botId, TEAM, type User, users } from "./tables.ts";
import { slackError } from "./wire.ts";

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

export function addUser(tx: Tx, fields: Partial<User> & { id: string }): User {
  const { name = fields.id.toLowerCase(), real_name = name, profile = {}, is_bot = false } = fields;
  return tx.put(users, { ...fields, name, real_name, profile, is_bot });
}

/** The first human in the workspace, who speaks when a turn or a seeded message names no one. */
export function somePerson(tx: Tx): User {
  return (
    first(tx.scan(users, "id"), (user) => !user.is_bot) ?? addUser(tx, { id: "U0PERSON001", name: "person" })
  );
}

/** Who a write is from: the bot, or a human when a turn performs it. */
export function actorId(tx: Tx): string {
  return tx.by === "person" ? somePerson(tx).id : botId(tx);
}

export function showUser(user: User): Fields {
  const [first_name = "", ...rest] = user.real_name.split(" ");
  const profile = {
    real_name: user.real_name,
    real_name_normalized: user.real_name,
    display_name: user.name,
    display_name_normalized: user.name,
    first_name,
    last_name: rest.join(" "),
    title: "",
    phone: "",
    status_text: "",
    status_emoji: "",
    status_expiration: 0,
    team: TEAM.id,
    ...(user.is_bot ? { bot_id: APP.botId } : {}),
    ...user.profile,
  };
  return { ...USER_DEFAULTS, ...user, profile };
}

const info = defineOperation({
  id: "slack.users.info",
  tool: "slack_get_user",
  writes: false,
  target: ["user"],
  input: z.object({ user: z.string().default("") }),
  run(tx, input) {
    const user = tx.get(users, input.user);
    if (!user) throw slackError("user_not_found");
    return { user: showUser(user) };
  },
});

const authTest = defineOperation({
  id: "slack.auth.test",
  writes: false,
  input: z.object({}),
  run: (tx) => ({
    url: TEAM.url,
    team: TEAM.name,
    user: tx.get(users, botId(tx))?.name,
    team_id: TEAM.id,
    user_id: botId(tx),
    bot_id: APP.botId,
    is_enterprise_install: false,
  }),
});

export const userOperations = [info, authTest];

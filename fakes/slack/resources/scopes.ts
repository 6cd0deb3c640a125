import type { Tables } from "../../../world/state/table.ts";
import { botId, settingsOf } from "./tables.ts";

// Slack wants the scope that fits the conversation's type. Here any of the four will do.
export const READ_CHANNELS = ["channels:read", "groups:read", "im:read", "mpim:read"];
export const READ_HISTORY = ["channels:history", "groups:history", "im:history", "mpim:history"];
export const MANAGE_CHANNELS = ["channels:manage", "groups:write", "im:write", "mpim:write"];
export const WRITE_CHAT = ["chat:write"];

/** The bot has every scope but `chat:write.public`, so it must join a channel to post in it. */
const DEFAULT_SCOPES = [
  ...READ_CHANNELS,
  ...READ_HISTORY,
  ...MANAGE_CHANNELS,
  ...WRITE_CHAT,
  ...["bookmarks", "files", "pins", "reactions", "usergroups", "users"].flatMap((resource) => [
    `${resource}:read`,
    `${resource}:write`,
  ]),
  "app_mentions:read",
  "assistant:write",
  "channels:join",
  "chat:write.customize",
  "emoji:read",
  "incoming-webhook",
  "search:read.public",
  "team:read",
  "users.profile:read",
  "users:read.email",
];

export function botScopes(tables: Tables): readonly string[] {
  return settingsOf(tables).scopes ?? DEFAULT_SCOPES;
}

/** Only the bot is held to scopes. */
export function hasScope(tables: Tables, me: string, scope: string): boolean {
  return me !== botId(tables) || botScopes(tables).includes(scope);
}

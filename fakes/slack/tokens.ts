// Whose token a request carries, and whether it may call a method.
import type { Refusal } from "../../world/failure.ts";
import type { CallContext } from "../contract/call-context.ts";
import { slackError } from "./arguments.ts";
import type { Method } from "./method.ts";
import { tokenOwner } from "./people.ts";
import { botScopes } from "./scopes.ts";

export const BOT_TOKEN = "xoxb-faultgate-dummy";
export const USER_TOKEN = "xoxp-faultgate-dummy";
export const APP_TOKEN = "xapp-faultgate-dummy";
export const SIGNING_SECRET = "faultgate-dummy-slack-signing-secret";

export const TOKEN_KINDS = { [BOT_TOKEN]: "slack.bot", [USER_TOKEN]: "slack.user", [APP_TOKEN]: "slack.app" };

export interface Admission {
  /** The user whose token it is, unless it is the bot's. */
  actor?: string;
  refusal?: Refusal;
}

export function admit(
  door: CallContext,
  token: string | undefined,
  method: Pick<Method, "token" | "scopes">,
): Admission {
  if (method.token === "none") return {};
  const known = door.token(token);
  if (known?.expired) return { refusal: slackError("token_expired") };
  if (door.auth === "strict" && !known) return { refusal: slackError(token ? "invalid_auth" : "not_authed") };
  const kind = /^(?:xoxe\.)?(xoxb|xoxp|xapp)-/.exec(token ?? "")?.[1];
  if (method.token === "app")
    return (kind ?? "xapp") === "xapp" ? {} : { refusal: slackError("not_allowed_token_type") };
  if (kind === "xapp" || (kind === "xoxb" && method.token === "user"))
    return { refusal: slackError("not_allowed_token_type") };
  if (kind === "xoxp" || method.token === "user") return { actor: tokenOwner(door.tables) };

  const provided = botScopes(door.tables);
  if (!method.scopes || method.scopes.some((scope) => provided.includes(scope))) return {};
  const details = { needed: method.scopes.join(), provided: provided.join() };
  return { refusal: slackError("missing_scope", { details }) };
}

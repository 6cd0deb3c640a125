// Who a request is from. Credentials stop here: an operation is told only which customer it acts for.
import { Refusal, unsupported } from "../../../world/failure.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { credentialOf, type Request } from "../../contract/http.ts";
import { AGENT_EMAIL, accountOf } from "../account.ts";
import { userByEmail } from "../people/directory.ts";
import type { Id } from "../values.ts";
import { forbidden } from "./errors.ts";

export const API_TOKEN = "faultgate-dummy-zendesk-token";
const OAUTH_TOKEN = "faultgate-dummy-zendesk-oauth-token";
export const WEBHOOK_SECRET = "faultgate-dummy-zendesk-webhook-secret";
export const TOKEN_KINDS = { [API_TOKEN]: "zendesk.api_token", [OAUTH_TOKEN]: "zendesk.oauth" };

/** Who may use a route: agents only, also signed-in customers, or also people who are not signed in. */
export type Access = "agents" | "customers" | "anyone";

interface Caller {
  /** The customer's id or email, if it is one. */
  on_behalf_of?: Id;
  anonymous?: true;
  refusal?: Refusal;
}

function unauthorized(request: Request): Refusal {
  // The body for a bad bearer token is from memory.
  const details = credentialOf(request, "Bearer") && {
    error: "invalid_token",
    error_description:
      "The access token provided is expired, revoked, malformed or invalid for other reasons.",
  };
  return new Refusal({ reason: "auth", message: "Couldn't authenticate you", details });
}

/** `forgives` is for the route that takes a bad credential for none at all. */
export function callerOf(request: Request, door: CallContext, access: Access, forgives = false): Caller {
  const [, email = "", token] = /^(.*?)\/token:(.*)$/s.exec(credentialOf(request, "Basic") ?? "") ?? [];
  const user = email ? userByEmail(door.tables, email) : undefined;
  const customer = user?.role === "end-user" ? user.id : undefined;

  const apiToken = door.token(token);
  const bearer = door.token(credentialOf(request, "Bearer"));
  if (apiToken?.expired || bearer?.expired) return { refusal: unauthorized(request) };
  if (door.auth === "strict") {
    const isAgent = email.toLowerCase() === AGENT_EMAIL || user?.id === accountOf(door.tables).agent_user_id;
    // An API token belongs to the account, and the email beside it says who is acting.
    const hasToken = apiToken?.kind === TOKEN_KINDS[API_TOKEN] && (isAgent || customer !== undefined);
    if (!hasToken && bearer?.kind !== TOKEN_KINDS[OAUTH_TOKEN]) {
      const mayPass = access === "anyone" && (forgives || request.headers.authorization === undefined);
      return mayPass ? { anonymous: true } : { refusal: unauthorized(request) };
    }
    if (customer !== undefined && access === "agents") return { refusal: forbidden() };
  }

  const impersonated = request.headers["x-on-behalf-of"]?.toString() || undefined;
  if (access !== "agents") return { on_behalf_of: impersonated ?? customer };
  return impersonated ? { refusal: unsupported("X-On-Behalf-Of on Zendesk's routes for agents") } : {};
}

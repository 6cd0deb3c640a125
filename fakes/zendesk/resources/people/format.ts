// Users, groups and organizations are formatted as Zendesk sends them, with the defaults of a recorded minimal create.
import type { Tables } from "../../../../world/state/table.ts";
import { type FormatContext, formatRow, type Row, rowFormatter } from "../common/rows.ts";
import { derivedId } from "../common/values.ts";
import { type Group, otherEmails, type User } from "./tables.ts";

export const USER_DEFAULTS = {
  time_zone: "UTC",
  iana_time_zone: "Etc/UTC",
  shared_phone_number: null,
  photo: null,
  locale_id: 1,
  locale: "en-US",
  organization_id: null,
  verified: false,
  external_id: null,
  tags: [],
  alias: null,
  active: true,
  shared: false,
  shared_agent: false,
  last_login_at: null,
  two_factor_auth_enabled: null,
  signature: null,
  details: null,
  notes: null,
  role_type: null,
  custom_role_id: null,
  moderator: false,
  ticket_restriction: "requested",
  only_private_comments: false,
  restricted_agent: true,
  suspended: false,
  default_group_id: null,
  report_csv: false,
  user_fields: {},
};

export const GROUP_DEFAULTS = { is_public: true, description: "", default: false, deleted: false };

export const ORGANIZATION_DEFAULTS = {
  shared_tickets: false,
  shared_comments: false,
  external_id: null,
  domain_names: [],
  details: null,
  notes: null,
  group_id: null,
  tags: [],
  organization_fields: {},
};

const STAFF_DEFAULTS = {
  ...USER_DEFAULTS,
  ticket_restriction: null,
  restricted_agent: false,
  verified: true,
};

export function userDefaults({ role }: User): object {
  return role === "end-user" ? USER_DEFAULTS : STAFF_DEFAULTS;
}

export function formatUser(user: User, context: FormatContext): Row {
  return formatRow(context, "users", userDefaults(user), user);
}

export function formatGroup({ members: _members, ...group }: Group, context: FormatContext): Row {
  return formatRow(context, "groups", GROUP_DEFAULTS, group);
}

export const formatOrganization = rowFormatter("organizations", ORGANIZATION_DEFAULTS);

export function identitiesOf(user: User, tables: Tables): Row[] {
  const identity = (type: string, value: string, primary: boolean, created_at = user.created_at): Row => ({
    id: derivedId("identity", user.id, value),
    user_id: user.id,
    type,
    value,
    primary,
    verified: primary && Boolean(user.verified ?? user.role !== "end-user"),
    created_at,
    updated_at: created_at,
  });
  const others = [...tables.scan(otherEmails, "user", { prefix: [String(user.id)] })];
  return [
    ...(user.email ? [identity("email", user.email, true)] : []),
    ...others.map(({ email, created_at }) => identity("email", email, false, created_at)),
    ...(user.phone ? [identity("phone_number", user.phone, true)] : []),
  ];
}

export function formatIdentity(identity: Row, context: FormatContext): Row {
  return formatRow(context, `users/${identity.user_id}/identities`, {}, identity);
}

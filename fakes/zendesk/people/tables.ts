import type { Table } from "../../../world/state/table.ts";
import { exportPlace, type Named, type Row } from "../rows.ts";
import type { Id } from "../values.ts";

export const ROLES = ["end-user", "agent", "admin"] as const;

export interface User extends Named {
  email: string | null;
  phone: string | null;
  role: (typeof ROLES)[number];
}

export interface Group extends Named {
  /** Without it, every agent is a member. It is never shown. */
  members?: Id[];
}

export function isActive(user: User): boolean {
  return user.active !== false;
}

/** The vendor matches emails, external ids and organizations' names in any letter case. */
export function folded(value: unknown): string {
  return String(value).toLowerCase();
}

const common = {
  id: (row: Row) => [row.id],
  created_at: (row: Row) => [row.created_at, row.id],
  exported: exportPlace,
};

type UserIndex = "email" | "name" | "external_id" | "active" | "deleted" | "staff" | "organization";

/** A deleted user keeps their row, but gives up their email and external id. */
export const users: Table<User, keyof typeof common | UserIndex> = {
  name: "zendesk.users",
  key: (row) => row.id,
  searched: true,
  indexes: {
    ...common,
    email: (row) => (row.email && isActive(row) ? [folded(row.email)] : undefined),
    name: (row) => [row.name, row.id],
    external_id: (row) => (row.external_id && isActive(row) ? [folded(row.external_id), row.id] : undefined),
    active: (row) => (isActive(row) ? [row.id] : undefined),
    deleted: (row) => (isActive(row) ? undefined : [row.id]),
    staff: (row) => (isActive(row) && row.role !== "end-user" ? [row.id] : undefined),
    organization: (row) =>
      row.organization_id && isActive(row) ? [String(row.organization_id), row.id] : undefined,
  },
};

/** The emails that a user has besides their first. */
export const otherEmails: Table<{ email: string; user_id: Id; created_at: string }, "user"> = {
  name: "zendesk.other_emails",
  key: (row) => folded(row.email),
  indexes: { user: (row) => [String(row.user_id), row.created_at] },
};

export const organizations: Table<Named, keyof typeof common | "name" | "external_id"> = {
  name: "zendesk.organizations",
  key: (row) => row.id,
  searched: true,
  indexes: {
    ...common,
    name: (row) => [folded(row.name), row.id],
    external_id: (row) => (row.external_id ? [folded(row.external_id), row.id] : undefined),
  },
};

export const deletedOrganizations: Table<Named, "exported"> = {
  name: "zendesk.deleted_organizations",
  key: (row) => row.id,
  indexes: { exported: exportPlace },
};

export const groups: Table<Group, keyof typeof common> = {
  name: "zendesk.groups",
  key: (row) => row.id,
  indexes: common,
};

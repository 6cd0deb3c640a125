import type { Table } from "../../../../world/state/table.ts";
import { exportPlace, type Named, type Row } from "../common/rows.ts";
import type { Id } from "../common/values.ts";

export const ROLES = ["end-user", "agent", "admin"] as const;

export interface User extends Named {
  email: string | null;
  phone: string | null;
  role: (typeof ROLES)[number];
}

export interface Group extends Named {
  /** The members' ids, which are never shown. If they are missing, every agent is a member. */
  members?: Id[];
}

export function isActive(user: User): boolean {
  return user.active !== false;
}

/** The vendor matches emails, external ids and organizations' names in any letter case. */
export function foldCase(value: unknown): string {
  return String(value).toLowerCase();
}

const rowIndexes = {
  id: (row: Row) => [row.id],
  created_at: (row: Row) => [row.created_at, row.id],
  exported: exportPlace,
};

type UserIndex = "email" | "name" | "external_id" | "active" | "deleted" | "staff" | "organization";

/** A deleted user keeps their row, but gives up their email and external id. */
export const users: Table<User, keyof typeof rowIndexes | UserIndex> = {
  name: "zendesk.users",
  key: (row) => row.id,
  searched: true,
  indexes: {
    ...rowIndexes,
    email: (row) => (row.email && isActive(row) ? [foldCase(row.email)] : undefined),
    name: (row) => [row.name, row.id],
    external_id: (row) =>
      row.external_id && isActive(row) ? [foldCase(row.external_id), row.id] : undefined,
    active: (row) => (isActive(row) ? [row.id] : undefined),
    deleted: (row) => (isActive(row) ? undefined : [row.id]),
    staff: (row) => (isActive(row) && row.role !== "end-user" ? [row.id] : undefined),
    organization: (row) =>
      row.organization_id && isActive(row) ? [String(row.organization_id), row.id] : undefined,
  },
};

/** This table holds the emails that a user has besides their primary one. */
export const otherEmails: Table<{ email: string; user_id: Id; created_at: string }, "user"> = {
  name: "zendesk.other_emails",
  key: (row) => foldCase(row.email),
  indexes: { user: (row) => [String(row.user_id), row.created_at] },
};

export const organizations: Table<Named, keyof typeof rowIndexes | "name" | "external_id"> = {
  name: "zendesk.organizations",
  key: (row) => row.id,
  searched: true,
  indexes: {
    ...rowIndexes,
    name: (row) => [foldCase(row.name), row.id],
    external_id: (row) => (row.external_id ? [foldCase(row.external_id), row.id] : undefined),
  },
};

export const deletedOrganizations: Table<Named, "exported"> = {
  name: "zendesk.deleted_organizations",
  key: (row) => row.id,
  indexes: { exported: exportPlace },
};

export const groups: Table<Group, keyof typeof rowIndexes> = {
  name: "zendesk.groups",
  key: (row) => row.id,
  indexes: rowIndexes,
};

// Brands and custom roles are modelled because zenpy fetches them when a ticket's or a user's attribute is read.
import type { Tables } from "../../../../world/state/table.ts";
import { arrayListing, tableListing } from "../../wire/paging.ts";
import { oneReply, paged, pageReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { findOperation, getOperation, listOperation } from "../common/lookups.ts";
import { defineTable, type FormatContext, formatRow, type Named, type Row } from "../common/rows.ts";
import { accountTimes, BRAND_ID, ORIGIN, SUBDOMAIN } from "./account.ts";

export const brands = defineTable<Named>("brands");
export const customRoles = defineTable<Named>("custom_roles");

export const BRAND_DEFAULTS = {
  subdomain: SUBDOMAIN,
  brand_url: ORIGIN,
  host_mapping: null,
  has_help_center: true,
  help_center_state: "enabled",
  active: true,
  default: false,
  is_deleted: false,
  logo: null,
  ticket_form_ids: [],
  signature_template: "{{agent.signature}}",
};

export const CUSTOM_ROLE_DEFAULTS = { description: "", role_type: 0, configuration: {} };

/** Every account has the brand that tickets get by default. */
function allBrands(tables: Tables): Named[] {
  const defaultBrand = { id: BRAND_ID, name: "Example", default: true, ...accountTimes(tables) };
  return [...(tables.get(brands, BRAND_ID) ? [] : [defaultBrand]), ...tables.scan(brands, "id")];
}

const PROVENANCE = { source: "SDK", unverified: ["The defaults of its fields"] } as const;

const getBrand = findOperation("brand", PROVENANCE, (tx, key) => allBrands(tx).find(({ id }) => id === key));
const listBrands = listOperation("brand", PROVENANCE, (tx) => arrayListing(allBrands(tx)));
const getRole = getOperation("custom_role", customRoles, PROVENANCE);
const listRoles = listOperation("custom_role", PROVENANCE, (tx) => tableListing(tx, customRoles, "id"));

function formatBrand(brand: Named, context: FormatContext): Row {
  return formatRow(context, "brands", BRAND_DEFAULTS, brand);
}

function formatRole(role: Named): Row {
  return { ...CUSTOM_ROLE_DEFAULTS, ...role };
}

export const brandRoutes = [
  route("GET /brands/:brand_id", getBrand, { reply: oneReply("brand", formatBrand) }),
  route("GET /brands", listBrands, { input: paged(), reply: pageReply("brands", formatBrand) }),
  route("GET /custom_roles/:custom_role_id", getRole, { reply: oneReply("custom_role", formatRole) }),
  route("GET /custom_roles", listRoles, { input: paged(), reply: pageReply("custom_roles", formatRole) }),
];

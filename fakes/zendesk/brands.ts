import type { Tables } from "../../world/state/table.ts";
import { accountTimes, BRAND_ID, ORIGIN, SUBDOMAIN } from "./account.ts";
import { findOperation, getOperation, listOperation } from "./lookups.ts";
import { listed, whole } from "./paging.ts";
import { type Named, type Row, type Site, shown, tableOf } from "./rows.ts";
import { oneReply, paged, pageReply } from "./wire/pages.ts";
import { route } from "./wire/route.ts";

export const brands = tableOf<Named>("brands");
export const customRoles = tableOf<Named>("custom_roles");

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
  const usual = { id: BRAND_ID, name: "Example", default: true, ...accountTimes(tables) };
  return [...(tables.get(brands, BRAND_ID) ? [] : [usual]), ...tables.scan(brands, "id")];
}

const FROM_MEMORY = { source: "SDK", unverified: ["The defaults of its fields"] } as const;

const getBrand = findOperation("brand", FROM_MEMORY, (tx, key) => allBrands(tx).find(({ id }) => id === key));
const listBrands = listOperation("brand", FROM_MEMORY, (tx) => listed(allBrands(tx)));
const getRole = getOperation("custom_role", customRoles, FROM_MEMORY);
const listRoles = listOperation("custom_role", FROM_MEMORY, (tx) => whole(tx, customRoles, "id"));

function showBrand(brand: Named, site: Site): Row {
  return shown(site, "brands", BRAND_DEFAULTS, brand);
}

function showRole(role: Named): Row {
  return { ...CUSTOM_ROLE_DEFAULTS, ...role };
}

export const brandRoutes = [
  route("GET /brands/:brand_id", getBrand, { reply: oneReply("brand", showBrand) }),
  route("GET /brands", listBrands, { input: paged(), reply: pageReply("brands", showBrand) }),
  route("GET /custom_roles/:custom_role_id", getRole, { reply: oneReply("custom_role", showRole) }),
  route("GET /custom_roles", listRoles, { input: paged(), reply: pageReply("custom_roles", showRole) }),
];

// Categories hold sections, which hold articles.
import { z } from "zod";
import type { Table } from "../../../world/state/table.ts";
import { defineOperation } from "../../contract/operation.ts";
import { getOperation } from "../lookups.ts";
import { pageOf, pagingFields, whole } from "../paging.ts";
import type { Named, Site } from "../rows.ts";
import { id } from "../values.ts";
import { found } from "../wire/errors.ts";
import { oneReply, paged, pageReply } from "../wire/pages.ts";
import { type Route, route } from "../wire/route.ts";
import { inAnyLocale, PER_PAGE, pageNumbers } from "./routing.ts";
import { categories, sections, showFolder } from "./tables.ts";

const PROVENANCE = { source: "SDK", unverified: ["It is the same in every locale"] } as const;

function routesOf(
  name: string,
  plural: "sections" | "categories",
  table: Table<Named, "id">,
  ...lists: string[]
): Route[][] {
  const list = defineOperation({
    id: `zendesk.${name}.list`,
    writes: false,
    ...PROVENANCE,
    input: z.object({ category_id: id.optional(), ...pagingFields }),
    run(tx, { category_id, ...paging }) {
      if (category_id) found(tx.get(categories, category_id));
      const keep = (folder: Named): boolean => !category_id || folder.category_id === category_id;
      return pageOf(tx, { ...whole(tx, table, "id"), keep }, paging, PER_PAGE);
    },
  });
  const show = (folder: Named, site: Site): object => showFolder(plural, folder, site);
  return [
    route(inAnyLocale(`/${plural}`, ...lists), list, {
      access: "anyone",
      input: paged(),
      reply: pageReply(plural, show, pageNumbers),
    }),
    route(inAnyLocale(`/${plural}/:${name}_id`), getOperation(name, table, PROVENANCE), {
      access: "anyone",
      reply: oneReply(name, show),
    }),
  ];
}

export const folderRoutes = [
  ...routesOf("section", "sections", sections, "/categories/:category_id/sections"),
  ...routesOf("category", "categories", categories),
];

// A folder is a category or a section. Categories hold sections, which hold articles.
import { z } from "zod";
import type { Table } from "../../../../world/state/table.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { found } from "../../wire/errors.ts";
import { paginate, pagingFields, tableListing } from "../../wire/paging.ts";
import { oneReply, paged, pageReply } from "../../wire/replies.ts";
import { type Route, route } from "../../wire/route.ts";
import { getOperation } from "../common/lookups.ts";
import type { FormatContext, Named } from "../common/rows.ts";
import { id } from "../common/values.ts";
import { DEFAULT_PAGE_SIZE, inAnyLocale, pageNumbers } from "./routing.ts";
import { categories, formatFolder, sections } from "./tables.ts";

const PROVENANCE = { source: "SDK", unverified: ["It is the same in every locale"] } as const;

function createRoutes(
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
      return paginate(tx, { ...tableListing(tx, table, "id"), keep }, paging, DEFAULT_PAGE_SIZE);
    },
  });
  const format = (folder: Named, context: FormatContext): object => formatFolder(plural, folder, context);
  return [
    route(inAnyLocale(`/${plural}`, ...lists), list, {
      access: "anyone",
      input: paged(),
      reply: pageReply(plural, format, pageNumbers),
    }),
    route(inAnyLocale(`/${plural}/:${name}_id`), getOperation(name, table, PROVENANCE), {
      access: "anyone",
      reply: oneReply(name, format),
    }),
  ];
}

export const folderRoutes = [
  ...createRoutes("section", "sections", sections, "/categories/:category_id/sections"),
  ...createRoutes("category", "categories", categories),
];

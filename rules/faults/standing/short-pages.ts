import { z } from "zod";
import { standingFault } from "../fault.ts";

/** Lists hold at most `size` items a page, whatever was asked for, and say that there are more. */
export const shortPages = standingFault({
  kind: "short_pages",
  settings: { size: z.int().min(1).default(1) },
  imposes: "pageSize",
  touches: "lists that come in pages, and numbered pages only if it is always on",
  value: ({ size }) => size,
});

// By Linear's documented rule, a scalar costs a tenth and an object costs one, multiplied by the page size.
import {
  type DocumentNode,
  type FieldNode,
  getOperationAST,
  Kind,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";
import type { Fields } from "../../../world/journal/entry.ts";
import { DEFAULT_PAGE_SIZE } from "./lists/pager.ts";
import { fragmentsOf } from "./query-limits.ts";

export function complexityOf(
  document: DocumentNode,
  operationName: string | null | undefined,
  variables: Fields,
): number {
  const fragments = fragmentsOf(document);

  const pageSizeOf = (field: FieldNode): number => {
    const size = field.arguments?.filter(({ name }) => name.value === "first" || name.value === "last");
    const given = size?.map(({ value }) => valueFromASTUntyped(value, variables)).find(Number.isInteger);
    return Number(given ?? DEFAULT_PAGE_SIZE);
  };

  const costOf = (set: SelectionSetNode | undefined, pageSize: number): number =>
    (set?.selections ?? []).reduce((sum, selection) => {
      if (selection.kind === Kind.INLINE_FRAGMENT) return sum + costOf(selection.selectionSet, pageSize);
      const name = selection.name.value;
      if (selection.kind === Kind.FRAGMENT_SPREAD) return sum + costOf(fragments.get(name), pageSize);
      if (!selection.selectionSet) return sum + 0.1;
      const copies = name === "nodes" || name === "edges" ? pageSize : 1;
      return sum + copies * (1 + costOf(selection.selectionSet, pageSizeOf(selection)));
    }, 0);

  return costOf(getOperationAST(document, operationName)?.selectionSet, 1);
}

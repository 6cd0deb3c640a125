// A query's cost by the vendor's documented rule: a tenth for a scalar, one for an object, times the page size.
import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  getOperationAST,
  Kind,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";
import type { Fields } from "../../../world/journal/entry.ts";
import { DEFAULT_PAGE_SIZE } from "../lists/pager.ts";

export function complexityOf(
  document: DocumentNode,
  operationName: string | null | undefined,
  variables: Fields,
): number {
  const fragments = document.definitions.filter(
    (one): one is FragmentDefinitionNode => one.kind === Kind.FRAGMENT_DEFINITION,
  );

  const pageSizeOf = (field: FieldNode): number => {
    const size = field.arguments?.filter(({ name }) => name.value === "first" || name.value === "last");
    const given = size?.map(({ value }) => valueFromASTUntyped(value, variables)).find(Number.isInteger);
    return Number(given ?? DEFAULT_PAGE_SIZE);
  };

  const costOf = (set: SelectionSetNode | undefined, pageSize: number): number =>
    (set?.selections ?? []).reduce((sum, selection) => {
      if (selection.kind === Kind.INLINE_FRAGMENT) return sum + costOf(selection.selectionSet, pageSize);
      const name = selection.name.value;
      if (selection.kind === Kind.FRAGMENT_SPREAD)
        return (
          sum + costOf(fragments.find((fragment) => fragment.name.value === name)?.selectionSet, pageSize)
        );
      if (!selection.selectionSet) return sum + 0.1;
      const copies = name === "nodes" || name === "edges" ? pageSize : 1;
      return sum + copies * (1 + costOf(selection.selectionSet, pageSizeOf(selection)));
    }, 0);

  return costOf(getOperationAST(document, operationName)?.selectionSet, 1);
}

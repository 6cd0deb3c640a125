// What keeps a short query from taking the stack, the heap or minutes. These limits are faultgate's, not Linear's.
import {
  type DocumentNode,
  type GraphQLError,
  type GraphQLSchema,
  Kind,
  Lexer,
  parse,
  type SelectionSetNode,
  Source,
  TokenKind,
  validate,
} from "graphql";
import { beforeDeadline } from "../../../rules/match/deadline.ts";
import { pastLimit } from "../../../world/failure.ts";

const MAX_TOKENS = 100_000;
const MAX_DEPTH = 64;
const MAX_SELECTIONS = 100_000;
/** The usual introspection query has some 200, and each may be answered for every field of the schema. */
const MAX_INTROSPECTED = 1000;
const MAX_RESOLVED = 250_000;
const VALIDATION_MS = 5000;

const tooDeep = (): Error => pastLimit("the GraphQL query has more levels", MAX_DEPTH);

/** The parser recurses, so brackets are counted before it sees them. */
function checkTokens(source: Source): void {
  const lexer = new Lexer(source);
  let depth = 0;
  for (let count = 1; lexer.advance().kind !== TokenKind.EOF; count++) {
    const { kind } = lexer.token;
    if (count > MAX_TOKENS) throw pastLimit("the GraphQL query has more tokens", MAX_TOKENS);
    if (kind === TokenKind.BRACE_R || kind === TokenKind.BRACKET_R) depth--;
    if ((kind === TokenKind.BRACE_L || kind === TokenKind.BRACKET_L) && ++depth > MAX_DEPTH) throw tooDeep();
  }
}

/** Walks each definition with its fragments written out. A cycle is left for validation to refuse. */
function checkExpansion({ definitions }: DocumentNode): void {
  const fragments = new Map(
    definitions.flatMap((one) =>
      one.kind === Kind.FRAGMENT_DEFINITION ? [[one.name.value, one.selectionSet] as const] : [],
    ),
  );
  const open = new Set<SelectionSetNode>();
  let count = 0;
  let introspected = 0;
  const walk = (set: SelectionSetNode | undefined, introspects = false): void => {
    if (!set || open.has(set)) return;
    if (open.add(set).size > MAX_DEPTH) throw tooDeep();
    for (const selection of set.selections) {
      if (++count > MAX_SELECTIONS)
        throw pastLimit("with its fragments written out, the GraphQL query has more fields", MAX_SELECTIONS);
      if (introspects && ++introspected > MAX_INTROSPECTED)
        throw pastLimit("the GraphQL query has more fields of introspection", MAX_INTROSPECTED);
      walk(
        selection.kind === Kind.FRAGMENT_SPREAD
          ? fragments.get(selection.name.value)
          : selection.selectionSet,
        introspects || (selection.kind === Kind.FIELD && /^__(schema|type)$/.test(selection.name.value)),
      );
    }
    open.delete(set);
  };
  for (const definition of definitions) if ("selectionSet" in definition) walk(definition.selectionSet);
}

export function parseWithinLimits(query: string): DocumentNode {
  const source = new Source(query);
  checkTokens(source);
  const document = parse(source);
  checkExpansion(document);
  return document;
}

/** Validation compares every two fields of one name. */
export function validateInTime(schema: GraphQLSchema, document: DocumentNode): readonly GraphQLError[] {
  const errors = beforeDeadline(VALIDATION_MS, () => validate(schema, document));
  if (!errors) throw pastLimit("the GraphQL query takes longer to validate", `${VALIDATION_MS / 1000} s`);
  return errors;
}

/** Connections inside connections multiply. */
export function checkResolved(fields: number): void {
  if (fields > MAX_RESOLVED) throw pastLimit("the GraphQL answer has more fields", MAX_RESOLVED);
}

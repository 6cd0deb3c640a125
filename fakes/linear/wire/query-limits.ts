// These limits keep a short query from exhausting the stack, the heap or time. They are not Linear's.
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
import { runWithDeadline } from "../../../rules/match/deadline.ts";
import { pastLimit } from "../../../world/failure.ts";

const MAX_TOKENS = 100_000;
const MAX_DEPTH = 64;
const MAX_SELECTIONS = 100_000;
/** Standard introspection selects some 200 fields, and each may be resolved for every field of the schema. */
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

export function fragmentsOf({ definitions }: DocumentNode): Map<string, SelectionSetNode> {
  const fragments = definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
  return new Map(fragments.map(({ name, selectionSet }) => [name.value, selectionSet]));
}

/** Walks each definition with its fragments written out. A cycle is left for validation to refuse. */
function checkExpansion(document: DocumentNode): void {
  const fragments = fragmentsOf(document);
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
  for (const node of document.definitions) if ("selectionSet" in node) walk(node.selectionSet);
}

export function parseWithinLimits(query: string): DocumentNode {
  const source = new Source(query);
  checkTokens(source);
  const document = parse(source);
  checkExpansion(document);
  return document;
}

/** Validation compares every two fields of one name, so it can take quadratic time and needs a deadline. */
export function validateInTime(schema: GraphQLSchema, document: DocumentNode): readonly GraphQLError[] {
  const errors = runWithDeadline(VALIDATION_MS, () => validate(schema, document));
  if (!errors) throw pastLimit("the GraphQL query takes longer to validate", `${VALIDATION_MS / 1000} s`);
  return errors;
}

/** Nested connections multiply, so a short query can ask for a huge answer. */
export function checkResolved(fields: number): void {
  if (fields > MAX_RESOLVED) throw pastLimit("the GraphQL answer has more fields", MAX_RESOLVED);
}

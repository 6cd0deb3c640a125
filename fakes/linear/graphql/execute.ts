// The GraphQL door. It is loaded on first use, because building the schema takes a fifth of a second.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { buildSchema, type DocumentNode, executeSync, GraphQLError } from "graphql";
import { z } from "zod";
import { Refusal } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { json, jsonBody, type Reply, type Request } from "../../contract/http.ts";
import { errorOf, inputError } from "../errors.ts";
import { rateHeaders } from "../rate-limits.ts";
import type { Context } from "./binding.ts";
import { complexityOf } from "./complexity.ts";
import { checkResolved, parseWithinLimits, validateInTime } from "./limits.ts";
import { resolveField, type Walk } from "./resolve.ts";
import { markWholesaleFields } from "./unmodelled.ts";

/** The vendor reported a cost of 3 for 250 ids, far below what its documented rule gives. */
const FIELDS_A_POINT = 100;
const MAX_CACHED_DOCUMENTS = 500;
const MAX_CACHED_LENGTH = 100_000;

const sdl = readFileSync(new URL(import.meta.resolve("#assets/linear/schema.graphql")), "utf8");
const schema = buildSchema(sdl, { assumeValid: true, assumeValidSDL: true, noLocation: true });
const validDocuments = new Map<string, DocumentNode>();

const envelope = z.object({
  query: z.string(),
  variables: z.record(z.string(), z.unknown()).nullish(),
  operationName: z.string().nullish(),
});

/** Errors from before execution: a 400 with no `data`. */
function rejected(errors: readonly GraphQLError[], code: string, door: CallContext): Reply {
  door.warn(`Linear's schema refused a request: ${errors[0]?.message}`);
  const extensions = { http: { status: 400, headers: {} }, code, type: "graphql error", userError: true };
  return json(400, { errors: errors.map(({ message, locations }) => ({ message, locations, extensions })) });
}

function answer(request: Request, walk: Walk): Reply {
  const { door, limits } = walk;
  const sent = envelope.safeParse(jsonBody(request));
  if (!sent.success)
    return rejected([new GraphQLError("The body must be JSON with a `query`.")], "BAD_REQUEST", door);
  const { query, variables, operationName } = sent.data;

  let document = validDocuments.get(query);
  if (!document) {
    try {
      document = parseWithinLimits(query);
    } catch (error) {
      if (error instanceof GraphQLError) return rejected([error], "GRAPHQL_PARSE_FAILED", door);
      throw error;
    }
    const errors = validateInTime(schema, document);
    if (errors.length > 0) return rejected(errors, "GRAPHQL_VALIDATION_FAILED", door);
    if (validDocuments.size >= MAX_CACHED_DOCUMENTS) validDocuments.clear();
    if (query.length <= MAX_CACHED_LENGTH) validDocuments.set(query, document);
    markWholesaleFields(document);
  }

  const most = limits.queryComplexity;
  const cost = most === undefined ? 0 : complexityOf(document, operationName, variables ?? {});
  if (most !== undefined && cost > most)
    throw inputError(
      "Query too complex",
      `The query is too complex. Complexity: ${cost}. Maximum allowed complexity: ${most}.`,
    );

  const { data, errors = [] } = executeSync({
    schema,
    document,
    operationName,
    variableValues: variables,
    contextValue: walk,
    fieldResolver: resolveField,
    typeResolver: (value: Fields, _walk, _info, abstract) =>
      (value.__typename as string | undefined) ?? schema.getPossibleTypes(abstract)[0]?.name,
  });
  checkResolved(walk.fields);
  if (data === undefined) return rejected(errors, "BAD_USER_INPUT", door);
  const shaped = errors.map(({ originalError, path, locations }, index) => {
    if (!(originalError instanceof Refusal)) throw originalError ?? errors[index];
    door.note(originalError.failure);
    return { ...errorOf(originalError.failure, limits), path, locations };
  });
  // The SDK fails on any `errors` key, even an empty one.
  return json(200, shaped.length > 0 ? { errors: shaped, data } : { data });
}

export function execute(request: Request, context: Context): Reply {
  const { door, limits } = context;
  const scope = {
    tables: door.tables,
    now: door.now,
    secrets: door.secrets,
    warn: (message: string) => door.warn(message),
    pageSize: (wanted: number) => door.pageSize(wanted),
  };
  const walk: Walk = { ...context, scope, fields: 0 };
  const reply = answer(request, walk);
  const requestId = createHash("sha256")
    .update(String(request.receivedAt))
    .update(request.body)
    .digest("hex");
  const quota = rateHeaders(limits, request.receivedAt, Math.ceil(walk.fields / FIELDS_A_POINT));
  return { ...reply, headers: { ...reply.headers, ...quota, "x-request-id": requestId.slice(0, 16) } };
}

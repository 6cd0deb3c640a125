// The GraphQL door. It is loaded on first use, because building the schema takes a fifth of a second.
import { readFileSync } from "node:fs";
import { buildSchema, type DocumentNode, executeSync, GraphQLError, parse, validate } from "graphql";
import { z } from "zod";
import { Refusal } from "../../world/failure.ts";
import { json, jsonBody, type Reply, type Request } from "../http.ts";
import type { Door } from "../service.ts";
import { errorOf } from "./errors.ts";
import { resolveField } from "./resolve.ts";

const MAX_CACHED_DOCUMENTS = 500;

const sdl = readFileSync(new URL("./schema.graphql", import.meta.url), "utf8");
const schema = buildSchema(sdl, { assumeValid: true, assumeValidSDL: true, noLocation: true });
const validDocuments = new Map<string, DocumentNode>();

const envelope = z.object({
  query: z.string(),
  variables: z.record(z.string(), z.unknown()).nullish(),
  operationName: z.string().nullish(),
});

/** Errors from before execution: a 400 with no `data`. */
function rejected(errors: readonly GraphQLError[], code: string, door: Door): Reply {
  door.warn(`Linear's schema refused a request: ${errors[0]?.message}`);
  const extensions = { http: { status: 400, headers: {} }, code, type: "graphql error", userError: true };
  return json(400, { errors: errors.map(({ message, locations }) => ({ message, locations, extensions })) });
}

export function execute(request: Request, door: Door): Reply {
  const sent = envelope.safeParse(jsonBody(request));
  if (!sent.success)
    return rejected([new GraphQLError("The body must be JSON with a `query`.")], "BAD_REQUEST", door);
  const { query, variables, operationName } = sent.data;

  let document = validDocuments.get(query);
  if (!document) {
    try {
      document = parse(query);
    } catch (error) {
      if (error instanceof GraphQLError) return rejected([error], "GRAPHQL_PARSE_FAILED", door);
      throw error;
    }
    const errors = validate(schema, document);
    if (errors.length > 0) return rejected(errors, "GRAPHQL_VALIDATION_FAILED", door);
    if (validDocuments.size >= MAX_CACHED_DOCUMENTS) validDocuments.clear();
    validDocuments.set(query, document);
  }

  const { data, errors = [] } = executeSync({
    schema,
    document,
    operationName,
    variableValues: variables,
    contextValue: door,
    fieldResolver: resolveField,
    typeResolver: (_value, _door, _info, abstract) => schema.getPossibleTypes(abstract)[0]?.name,
  });
  if (data === undefined) return rejected(errors, "BAD_USER_INPUT", door);
  const shaped = errors.map(({ originalError, path, locations }, index) => {
    if (!(originalError instanceof Refusal)) throw originalError ?? errors[index];
    door.note(originalError.failure);
    return { ...errorOf(originalError.failure), path, locations };
  });
  // The SDK fails on any `errors` key, even an empty one.
  return json(200, shaped.length > 0 ? { errors: shaped, data } : { data });
}

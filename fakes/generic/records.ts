// The five operations that every collection answers, and their routes.
import { z } from "zod";
import { unsupported } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";
import type { CallContext } from "../contract/call-context.ts";
import { describeRequest, json, type Reply, type Request } from "../contract/http.ts";
import { defineOperation, type Operation } from "../contract/operation.ts";
import { bodyOf, queryOf } from "../shared/request-fields.ts";
import type { Route } from "../shared/router.ts";
import type { Collection } from "./collection.ts";
import { record } from "./seed.ts";

export type Collections = ReadonlyMap<string, Collection>;

export function recordOperations(collections: Collections): { operations: Operation[]; routes: Route[] } {
  const collection = z.enum([...collections.keys()]);
  const id = z.coerce.string().describe("The record's id");
  const named = (name: string): Collection => collections.get(name) as Collection;
  const writing = (action: "create" | "update" | "delete") => ({
    id: `generic.${action}`,
    tool: `generic_${action}`,
    writes: true,
    idempotency: {},
    target: ["collection", "id"],
    effects: [...collections.values()].map((one) => one.effects[action]),
  });

  const list = defineOperation({
    id: "generic.list",
    tool: "generic_list",
    description:
      'Lists the records of a collection. "where" keeps those whose fields equal the given values.',
    writes: false,
    masks: true,
    target: ["collection"],
    input: z.object({ collection, where: record.optional() }),
    run: (tx, input) => named(input.collection).list(tx, input.where ?? {}),
  });
  const get = defineOperation({
    id: "generic.get",
    tool: "generic_get",
    description: "Gets one record of a collection by its id.",
    writes: false,
    target: ["collection", "id"],
    input: z.object({ collection, id }),
    run: (tx, input) => named(input.collection).get(tx, input.id),
  });
  const create = defineOperation({
    ...writing("create"),
    description: 'Adds a record with the fields in "data" to a collection, and returns it with its id.',
    input: z.object({ collection, data: record.default({}) }),
    run: (tx, input) => named(input.collection).create(tx, input.data),
  });
  const update = defineOperation({
    ...writing("update"),
    description: 'Sets the fields in "data" on a record and leaves its others alone. Returns the record.',
    input: z.object({ collection, id, data: record.default({}) }),
    run: (tx, input) => named(input.collection).update(tx, input.id, input.data),
  });
  const remove = defineOperation({
    ...writing("delete"),
    description: "Deletes a record for good.",
    input: z.object({ collection, id }),
    run: (tx, input) => named(input.collection).delete(tx, input.id),
  });

  const route = (
    method: string,
    path: string,
    answer: (request: Request, door: CallContext, at: Fields) => Reply,
  ): Route => ({
    method,
    path,
    answer(request, door, params) {
      if (collections.has(params.collection ?? "")) return answer(request, door, params);
      throw unknownRoute(request);
    },
  });
  const change = (request: Request, door: CallContext, at: Fields): Reply =>
    json(200, door.call(update, { ...at, data: bodyOf(request) }));

  return {
    operations: [list, get, create, update, remove],
    routes: [
      route("GET", "/:collection", (request, door, at) => {
        const where = queryOf(request, (field) => named(String(at.collection)).hasField(door.tables, field));
        return json(200, { data: door.call(list, { ...at, where }) });
      }),
      route("POST", "/:collection", (request, door, at) =>
        json(201, door.call(create, { ...at, data: bodyOf(request) })),
      ),
      route("GET", "/:collection/:id", (_request, door, at) => json(200, door.call(get, at))),
      route("PATCH", "/:collection/:id", change),
      route("PUT", "/:collection/:id", change),
      route("DELETE", "/:collection/:id", (_request, door, at) => json(200, door.call(remove, at))),
    ],
  };
}

export function unknownRoute(request: Request): Error {
  return unsupported(`${describeRequest(request)}: add it to "collections" or "routes" under seed.generic`);
}

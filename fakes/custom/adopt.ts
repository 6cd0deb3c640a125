// Turns a user's definition into a service like the built-in ones.
import { z } from "zod";
import { SpecError } from "../../rules/match/spec-error.ts";
import { ServiceError, unsupported } from "../../world/failure.ts";
import { describeRequest, json } from "../contract/http.ts";
import type { CallContext, Fake, Operation, Service } from "../contract/service.ts";
import { plainTool } from "../contract/tool.ts";
import { services } from "../registry.ts";
import { plainRefusal } from "../shared/plain-refusal.ts";
import { bodyOf, fieldsIn, queryOf } from "../shared/request-fields.ts";
import { Router } from "../shared/router.ts";
import {
  type FakeDefinition,
  fakeShape,
  type RouteDefinition,
  type ServiceDefinition,
  serviceShape,
} from "./definition.ts";
import { guarded, guardOperation, guardTables, guardTx } from "./guard.ts";

export interface CustomService extends Service {
  /** The file that it came from. */
  readonly module?: string;
  /** Its code is not loaded here, and only its names are known. */
  readonly absent?: boolean;
}

/** These have base URLs, variables or names of their own. */
const RESERVED = [...services.map(({ name }) => name), "base", "mcp", "control", "none", "upstream"];
const TURN_KEYS = services.flatMap(({ turnFields = {} }) => Object.keys(turnFields));

function check(shape: z.ZodType, value: unknown, what: string): void {
  const [issue] = shape.safeParse(value).error?.issues ?? [];
  if (!issue) return;
  const place = issue.path.length > 0 ? ` at ${z.core.toDotPath(issue.path)}` : "";
  throw new ServiceError(`${what} is wrong${place}: ${issue.message.replace("Invalid input: ", "")}`);
}

function routerFor(name: string, routes: readonly RouteDefinition[]): Router {
  const router = new Router();
  for (const { method, path, operation, status = 200 } of routes) {
    // A field that the operation declares is its input, whatever it is called.
    const declared = Object.keys((operation.input as Partial<z.ZodObject>).shape ?? {});
    try {
      router.add({
        method,
        path,
        answer(request, door, params) {
          const result = door.call(operation, {
            ...queryOf(request, (field) => declared.includes(field)),
            ...fieldsIn(bodyOf(request)),
            ...params,
          });
          return status === 204 ? { status, headers: {}, body: "" } : json(status, result ?? null);
        },
      });
    } catch {
      throw new ServiceError(`the ${name} service's ${method} ${path} is malformed, or is listed twice`);
    }
  }
  return router;
}

function adoptFake(name: string, fake: FakeDefinition): Fake {
  check(fakeShape(name), fake, `what the ${name} service's open() gave`);
  const { routes = [], state = {}, play } = fake;
  const listed = new Set([...(fake.operations ?? []), ...routes.map(({ operation }) => operation)]);
  const operations = new Map<string, Operation>();
  for (const operation of listed) {
    if (operations.has(operation.id)) throw new ServiceError(`two operations are named ${operation.id}`);
    operations.set(operation.id, guardOperation(name, operation));
  }
  const router = routerFor(name, routes);

  return {
    ...fake,
    hosts: fake.hosts.map((host) => host.toLowerCase()),
    operations: [...operations.values()],
    jobs: fake.jobs?.map((job) => guardOperation(name, job)),
    state: Object.fromEntries(
      Object.entries(state).map(([root, read]) => [
        root,
        (tables) => guarded(name, `state.${root}`, () => read(guardTables(tables))),
      ]),
    ),
    tools: async () =>
      [...operations.values()].flatMap((operation) => (operation.tool ? plainTool(operation) : [])),
    plant: (tx) => guarded(name, "plant", () => fake.plant?.(guardTx(tx, name))),
    play: play && ((tx, ...turn) => guarded(name, "play", () => play(guardTx(tx, name), ...turn))),
    refuse: (failure, request) =>
      guarded(name, "refuse", () => (fake.refuse ?? plainRefusal)(failure, request)),
    answer(request, door) {
      // The gateway pauses a request by throwing through its fake.
      const ours = new Set<unknown>();
      const call: CallContext["call"] = (operation, ...rest) => {
        const known = operations.get(operation.id) as typeof operation | undefined;
        if (!known) throw new Error(`${operation.id} is not among its "operations"`);
        try {
          return door.call(known, ...rest);
        } catch (error) {
          ours.add(error);
          throw error;
        }
      };
      const guardedDoor: CallContext = Object.create(door, { call: { value: call } });
      const found = router.find(request.method, request.path);
      const answer = (): ReturnType<Fake["answer"]> => {
        if (found) return found.route.answer(request, guardedDoor, found.params);
        const reply = fake.answer?.(request, guardedDoor);
        if (reply) return reply;
        throw unsupported(`${describeRequest(request)}: the ${name} service has no such route`);
      };
      return guarded(name, "answer", answer, (error) => ours.has(error));
    },
  };
}

/** Throws a `SpecError` if this is no definition, or its name is taken. */
export function loadCustomService(
  given: unknown,
  others: readonly Service[],
  module?: string,
): CustomService {
  try {
    check(serviceShape, given, "this service");
  } catch (error) {
    throw new SpecError([], (error as Error).message);
  }
  const definition = given as ServiceDefinition;
  const { name, seed = z.strictObject({}), turnFields = {} } = definition;
  if ([...RESERVED, ...others.map((other) => other.name)].includes(name))
    throw new SpecError([], `the name "${name}" is taken`);
  const taken = Object.keys(turnFields).find((key) => TURN_KEYS.includes(key));
  if (taken) throw new SpecError([], `the turn key "${taken}" belongs to a built-in service`);
  const open = (value: unknown): Fake =>
    adoptFake(
      name,
      guarded(name, "open", () => definition.open(value)),
    );
  return { ...definition, seed, module, open };
}

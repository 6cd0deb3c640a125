// What a user writes to add a service: the built-in services' contract, with defaults for all that may be left out.
import { z } from "zod";
import type { Fake, Operation, Service } from "../contract/service.ts";
import { hostName } from "../shared/host-name.ts";

/** An operation at an address. Its input is the query, the body's fields and the path's parameters. */
export interface RouteDefinition {
  readonly method: string;
  /** With `:name` for a parameter. */
  readonly path: string;
  readonly operation: Operation;
  /** Of a success. The default is 200. */
  readonly status?: number;
}

export interface FakeDefinition extends Partial<Omit<Fake, "tools" | "toolServer" | "events">> {
  readonly hosts: readonly string[];
  /** Their operations need not be listed again. A request that none takes goes to `answer`. */
  readonly routes?: readonly RouteDefinition[];
}

export interface ServiceDefinition<Seed = unknown> extends Omit<Service<Seed>, "seed" | "open"> {
  readonly seed?: z.ZodType<Seed>;
  open(seed: Seed): FakeDefinition;
}

/** Gives the definition its types. It is checked when a scenario or `createWorld` takes it. */
export function defineService<Seed>(definition: ServiceDefinition<Seed>): ServiceDefinition {
  return definition as ServiceDefinition;
}

const code = z.custom((value) => typeof value === "function", "expected a function");
const schema = z.custom((value) => "_zod" in Object(value), "expected a schema of Zod 4");
const names = z.array(z.string()).optional();

export const serviceShape = z.strictObject({
  name: z.string().regex(/^[a-z][a-z\d_]*$/, "a name is lower-case letters, digits and _"),
  seed: schema.optional(),
  basePath: z.string().startsWith("/").optional(),
  credentials: z.record(z.string().regex(/^[a-z_]\w*$/i), z.string()).optional(),
  liveTokens: z.array(z.strictObject({ shape: z.instanceof(RegExp), dummy: z.string() })).optional(),
  turnFields: z.record(z.string(), schema).optional(),
  open: code,
});

/** Strict throughout, since a mistyped `generated` or `idempotency` would change verdicts in silence. */
export function fakeShape(service: string): z.ZodType {
  const ownName = z.string().startsWith(`${service}.`, `it must start with "${service}."`);
  const effect = z.strictObject({
    kind: ownName,
    data: schema,
    generated: names,
    exempt: z.union([names, code]).optional(),
    internal: z.boolean().optional(),
    repeatable: z.boolean().optional(),
    partOf: ownName.optional(),
    says: code.optional(),
    revises: code.optional(),
    answers: code.optional(),
  });
  const operation = z
    .strictObject({
      id: ownName,
      tool: z.string().optional(),
      description: z.string().optional(),
      writes: z.boolean(),
      input: schema,
      effects: z.array(effect).optional(),
      target: names,
      idempotency: z.strictObject({ keepMs: z.number(), otherInput: z.object() }).partial().optional(),
      source: z.string().optional(),
      unverified: names,
      canonical: code.optional(),
      run: code,
    })
    .refine(({ writes, effects = [] }) => writes || effects.length === 0, "it has effects, so it writes");
  const route = z.strictObject({
    method: z.enum(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]),
    path: z.string().startsWith("/", "a path starts with /"),
    operation,
    status: z.int().min(200).max(399).optional(),
  });
  const hooks = ["plant", "load", "addresses", "answer", "refuse", "ownsPath", "contacts", "resolve", "play"];
  return z.strictObject({
    hosts: z.array(hostName),
    routes: z.array(route).optional(),
    operations: z.array(operation).optional(),
    jobs: z.array(operation).optional(),
    state: z.record(z.string(), code).optional(),
    stateShapes: z.record(z.string(), schema).optional(),
    ...Object.fromEntries(hooks.map((hook) => [hook, code.optional()])),
  });
}

// A user's definition is checked strictly, because a mistyped `generated` or `idempotency` would change verdicts.
import { z } from "zod";
import { SpecError } from "../../rules/match/spec-error.ts";
import { ServiceError } from "../../world/failure.ts";
import type { ServiceDefinition } from "../contract/service.ts";
import { hostName } from "../shared/host-name.ts";

const code = z.custom((value) => typeof value === "function", "expected a function");
const schema = z.custom((value) => "_zod" in Object(value), "expected a schema of Zod 4");
const names = z.array(z.string()).optional();
const HOOKS = "plant load addresses tools answer refuse idempotencyKey ownsPath contacts resolve play".split(
  " ",
);

const serviceShape = z.strictObject({
  name: z.string().regex(/^[a-z][a-z\d_]*$/, "a name is lower-case letters, digits and _"),
  seed: schema.optional(),
  basePath: z.string().startsWith("/").optional(),
  credentials: z.record(z.string().regex(/^[a-z_]\w*$/i), z.string()).optional(),
  liveTokens: z.array(z.strictObject({ shape: z.instanceof(RegExp), dummy: z.string() })).optional(),
  turnFields: z.record(z.string(), schema).optional(),
  remedies: z.strictObject({ guard: code, throttle: z.string(), redelivery: z.string() }).optional(),
  traceReader: code.optional(),
  open: code,
});

function fakeShape(service: string): z.ZodType {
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
      idempotency: z
        .strictObject({
          keepMs: z.number(),
          otherInput: z.object(),
          scope: z.enum(["operation", "service"]),
          keepsRefusal: code,
        })
        .partial()
        .optional(),
      source: z.string().optional(),
      unverified: names,
      streams: z.boolean().optional(),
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
  const events = z.strictObject({
    raised: code,
    asWritten: code,
    deadlineMs: z.number().positive(),
    webhookRequest: code,
    acknowledges: code.optional(),
    retryAfterMs: code,
    writeIn: code.optional(),
    socket: z.object().optional(),
  });
  const toolServer = z.strictObject({
    host: hostName,
    tokenKinds: z.array(ownName),
    calls: z.record(z.string(), names),
    paths: z.map(z.string(), code),
  });
  return z.strictObject({
    hosts: z.array(hostName),
    routes: z.array(route).optional(),
    operations: z.array(operation).optional(),
    jobs: z.array(operation).optional(),
    state: z.record(z.string(), code).optional(),
    stateShapes: z.record(z.string(), schema).optional(),
    tokens: z.record(z.string(), ownName).optional(),
    events: events.optional(),
    toolServer: toolServer.optional(),
    ...Object.fromEntries(HOOKS.map((hook) => [hook, code.optional()])),
  });
}

function mistakeIn(shape: z.ZodType, value: unknown): string | undefined {
  const [issue] = shape.safeParse(value).error?.issues ?? [];
  if (!issue) return undefined;
  const place = issue.path.length > 0 ? ` at ${z.core.toDotPath(issue.path)}` : "";
  return `is wrong${place}: ${issue.message.replace("Invalid input: ", "")}`;
}

export function checkService(given: unknown): ServiceDefinition {
  const mistake = mistakeIn(serviceShape, given);
  if (mistake) throw new SpecError([], `this service ${mistake}`);
  return given as ServiceDefinition;
}

export function checkFake(service: string, fake: unknown): void {
  const mistake = mistakeIn(fakeShape(service), fake);
  if (mistake) throw new ServiceError(`what the ${service} service's open() gave ${mistake}`);
}

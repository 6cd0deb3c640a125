import { z } from "zod";
import { seedSchemaOf } from "../../fakes/contract/service.ts";
import type { CustomService } from "../../fakes/custom/load.ts";
import { services } from "../../fakes/registry.ts";
import { isoTime } from "../../fakes/shared/seeding.ts";
import { type Seeding, type Setup, seedWorld } from "../../gateway/session/setup.ts";
import { oneOrMany } from "../../rules/match/schemas.ts";
import { Names } from "../../rules/names.ts";
import { fieldOf, type Input, placed } from "./input.ts";
import { conform, parse } from "./parse.ts";
import { expandRepeats } from "./repeat.ts";
import { readFaults } from "./rules.ts";
import { readUpstreams, resolveUpstreams } from "./upstreams.ts";

export const plainFields = {
  /** Read later, once the seed says what can be named. */
  faults: z.unknown().optional(),
  // A time with no zone would mean something else on each machine, so it is taken as UTC.
  clock: isoTime
    .transform((time) => new Date(/^[\d-]+[T ][\d:.]+$/.test(time) ? `${time}Z` : time).toISOString())
    .optional(),
  idempotency: z.enum(["vendor", "all"]).optional(),
  auth: z.enum(["any", "strict"]).optional(),
  upstreams: z.unknown().optional(),
  time_scale: z.number().min(0).optional(),
};

type Keys<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>> & Omit<Setup, "faults">;

export interface Read<Shape extends z.ZodRawShape> {
  keys: Keys<Shape>;
  /** With its seed's repeats written out, which is what the paths of later mistakes refer to. */
  input: Input;
  warnings: string[];
}

/** Parses the keys that a world is built from, together with `more`. */
export function parseSetup<Shape extends z.ZodRawShape>(
  given: Input,
  more: Shape,
  own?: readonly CustomService[],
): Read<Shape> {
  const all = [...services, ...(own ?? [])];
  const seed = z.strictObject(
    Object.fromEntries(all.map((service) => [service.name, seedSchemaOf(service).optional()])),
  );
  const backends = oneOrMany(z.enum(all.map(({ name }) => name))).optional();
  const warnings: string[] = [];
  const fields = [...(given.fields ?? [])].map(([key, field]): [string, Input] => [
    key,
    field === fieldOf(given, "seed") ? expandRepeats(seed, field, warnings) : field,
  ]);
  const input = given.fields ? { ...given, fields: new Map(fields) } : given;
  const schema = z.strictObject({ ...more, seed: seed.default({}), backends, ...plainFields });
  const keys = { ...parse(schema as z.ZodType<object>, input), services: own } as Keys<Shape>;
  // A seed is parsed again whenever its journal is opened, and a user's schema need not take its own output.
  for (const service of own ?? []) {
    const typed = fieldOf(fieldOf(input, "seed"), service.name);
    if (typed) keys.seed[service.name] = conform(seedSchemaOf(service), typed);
  }
  const upstreams = fieldOf(input, "upstreams");
  if (upstreams)
    keys.upstreams = placed(fieldOf(input, "seed") ?? input, () => readUpstreams(upstreams, keys));
  return { keys, input, warnings };
}

/** A trial planting, so that a seed that contradicts itself is refused before any run. */
export function trialOf({ keys, input }: Read<z.ZodRawShape>): Seeding {
  return placed(fieldOf(input, "seed") ?? input, () => seedWorld({ ...keys, faults: [] }));
}

export function readSetup(input: Input, own?: readonly CustomService[]): Setup {
  const read = parseSetup(input, {}, own);
  return {
    ...read.keys,
    upstreams: resolveUpstreams(read.keys.upstreams),
    faults: readFaults(fieldOf(input, "faults"), new Names(trialOf(read).catalog)),
  };
}

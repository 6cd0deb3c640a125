import { z } from "zod";
import { Catalog } from "../../fakes/catalog.ts";
import { services } from "../../fakes/registry.ts";
import { isoTime } from "../../fakes/seeding.ts";
import { plant, type Setup } from "../../gateway/world.ts";
import { oneOrMany } from "../../rules/match/schemas.ts";
import { Names } from "../../rules/names.ts";
import type { Fields } from "../../world/entry.ts";
import { fieldOf, type Input, placed } from "./input.ts";
import { parse } from "./parse.ts";
import { readFaults } from "./rules.ts";

/** The keys that a world is built from. `faults` is read later, once the seed says what can be named. */
export const setupFields = {
  seed: z
    .strictObject(Object.fromEntries(services.map(({ name, seed }) => [name, seed.optional()])))
    .default({}),
  faults: z.unknown().optional(),
  backends: oneOrMany(z.enum(services.map(({ name }) => name))).optional(),
  // A time with no zone would mean something else on each machine, so it is taken as UTC.
  clock: isoTime
    .transform((time) => new Date(/^[\d-]+[T ][\d:.]+$/.test(time) ? `${time}Z` : time).toISOString())
    .optional(),
  idempotency: z.enum(["vendor", "all"]).optional(),
  auth: z.enum(["any", "strict"]).optional(),
};

/** The services that a seed describes. A seed that contradicts itself is refused here, before any run. */
export function catalogFor(setup: Omit<Setup, "faults">, input: Input): Catalog {
  return placed(fieldOf(input, "seed") ?? input, () => {
    plant({ ...setup, faults: [] });
    return new Catalog(setup.seed as Fields, setup.backends);
  });
}

const setupSchema = z.strictObject(setupFields);

export function readSetup(input: Input): Setup {
  const setup = parse(setupSchema, input);
  return { ...setup, faults: readFaults(fieldOf(input, "faults"), new Names(catalogFor(setup, input))) };
}

import { z } from "zod";
import type { Catalog } from "../../fakes/catalog.ts";
import { services } from "../../fakes/registry.ts";
import { unknownName } from "../../rules/match/nearest.ts";
import { duration, fieldPattern } from "../../rules/match/schemas.ts";
import type { Fields } from "../../world/entry.ts";
import { fail, failAtKey, fieldOf, type Input, locate } from "./input.ts";
import { parse } from "./parse.ts";

const channels = services.filter((service) => service.turnFields);

const common = {
  text: z.string().optional(),
  via: z.enum(["none", ...channels.map(({ name }) => name)]).optional(),
  event: fieldPattern.optional(),
  do: z.strictObject({ op: z.string(), input: fieldPattern.default({}) }).optional(),
  deliver: z.int().min(1).max(100).optional(),
  concurrent: z.boolean().optional(),
  delayMs: duration.optional(),
};

export const turnSchema = z.strictObject(
  Object.assign({ ...common }, ...channels.map((service) => service.turnFields)),
);

/** Beside these, a turn holds the keys of its service. */
export type Turn = z.output<z.ZodObject<typeof common>> & Fields & { via: string };

function viaOf(turn: Partial<Turn>, input: Input, seeded: readonly string[]): string {
  const owners = channels.flatMap(({ name, turnFields = {} }) =>
    Object.keys(turnFields).flatMap((key) => (turn[key] === undefined ? [] : [{ name, key }])),
  );
  const via = turn.via ?? owners[0]?.name;
  const stray = owners.find(({ name }) => name !== via);
  if (stray)
    failAtKey(
      locate(input, [stray.key]),
      `"${stray.key}" is for a ${stray.name} turn, but this one is via ${via}`,
    );
  const [only, ...others] = channels.filter(({ name }) => seeded.includes(name));
  return via ?? (only && others.length === 0 && !turn.event && !turn.do ? only.name : "none");
}

function readDeed({ op, input: given }: NonNullable<Turn["do"]>, at: Input, catalog: Catalog): Turn["do"] {
  const known = catalog.operations.map(({ id }) => id);
  const operation = catalog.operation(op) ?? fail(locate(at, ["op"]), unknownName("operation", op, known));
  const typed = fieldOf(at, "input");
  return { op: operation.id, input: typed ? (parse(operation.input, typed) as Fields) : given };
}

/** `seeded` names the services in the seed: if only one takes turns, a bare text goes through it. */
export function readTurn(input: Input, catalog: Catalog, seeded: readonly string[]): Turn {
  const turn = (
    input.fields ? parse(turnSchema, input) : { text: parse(z.string(), input) }
  ) as Partial<Turn>;
  const via = viaOf(turn, input, seeded);
  if (via !== "none" && !catalog.services.includes(via))
    fail(input, `this turn is via ${via}, which "backends" leaves out`);
  return { ...turn, via, ...(turn.do ? { do: readDeed(turn.do, locate(input, ["do"]), catalog) } : {}) };
}

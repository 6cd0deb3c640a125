import { z } from "zod";
import type { Catalog } from "../../fakes/catalog.ts";
import type { ServiceDefinition } from "../../fakes/contract/service.ts";
import { services } from "../../fakes/registry.ts";
import { fitsGlob } from "../../rules/match/glob.ts";
import { unknownName } from "../../rules/match/nearest.ts";
import { duration, fieldPattern, oneOrMany } from "../../rules/match/schemas.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { fail, failAtKey, fieldOf, type Input, itemsOf, locate, readEach } from "./input.ts";
import { parse } from "./parse.ts";

function channelsWith(own: readonly ServiceDefinition[]): ServiceDefinition[] {
  return [...services, ...own].filter((service) => service.turnFields);
}

const common = {
  text: z.string().optional(),
  event: fieldPattern.optional(),
  do: z.strictObject({ op: z.string(), input: fieldPattern.default({}) }).optional(),
  resume: z.unknown().optional(),
  to: oneOrMany(z.string()).optional(),
  deliver: z.int().min(1).max(100).optional(),
  concurrent: z.boolean().optional(),
  delayMs: duration.optional(),
};

export function turnFields(own: readonly ServiceDefinition[] = []): z.ZodRawShape {
  const channels = channelsWith(own);
  const via = z.enum(["none", ...channels.map(({ name }) => name)]).optional();
  return Object.assign({ ...common, via }, ...channels.map((service) => service.turnFields), common);
}

/** Beside these, a turn holds the keys of its service. */
export type Turn = z.output<z.ZodObject<typeof common>> & Fields & { via: string; together?: Turn[] };

function viaOf(turn: Partial<Turn>, input: Input, { seeded, catalog }: Setting): string {
  const channels = channelsWith(catalog.custom);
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
  return (
    via ??
    (only && others.length === 0 && !turn.event && !turn.do && turn.resume === undefined ? only.name : "none")
  );
}

function readDeed({ op, input: given }: NonNullable<Turn["do"]>, at: Input, catalog: Catalog): Turn["do"] {
  const known = catalog.operations.map(({ id }) => id);
  const operation = catalog.operation(op) ?? fail(locate(at, ["op"]), unknownName("operation", op, known));
  const typed = fieldOf(at, "input");
  return { op: operation.id, input: typed ? (parse(operation.input, typed) as Fields) : given };
}

export interface Setting {
  catalog: Catalog;
  /** The services in the seed. If only one takes turns, a bare text goes through it. */
  seeded: readonly string[];
  /** Unknown in a live world, where nothing is delivered. */
  agents?: readonly string[];
}

function recipients(to: readonly string[], at: Input, agents: readonly string[]): string[] {
  if (to.length === 0) fail(at, "name at least one agent");
  const stranger = to.findIndex((name) => !agents.some((agent) => fitsGlob(agent, name)));
  if (stranger >= 0) fail(locate(at, [stranger]), unknownName("agent", to[stranger] as string, agents));
  return agents.filter((agent) => to.some((name) => fitsGlob(agent, name)));
}

export function readTurn(input: Input, setting: Setting): Turn {
  const { catalog, agents } = setting;
  const turn = (
    input.fields
      ? parse(z.strictObject(turnFields(catalog.custom)), input)
      : { text: parse(z.string(), input) }
  ) as Partial<Turn>;
  const via = viaOf(turn, input, setting);
  if (via !== "none" && !catalog.services.includes(via)) {
    fail(input, `this turn is via ${via}, which "backends" leaves out`);
  }
  if (turn.do) turn.do = readDeed(turn.do, locate(input, ["do"]), catalog);
  if (turn.to && agents) turn.to = recipients(turn.to, locate(input, ["to"]), agents);
  return { ...turn, via };
}

const overlapSchema = z.strictObject({
  together: z.array(z.unknown()).min(1),
  delayMs: common.delayMs,
  via: z.enum(["none"]).optional(),
});

/** An item of `turns`: one turn, or several that overlap. */
export function readStep(input: Input, setting: Setting): Turn {
  if (!fieldOf(input, "together")) return readTurn(input, setting);
  const { delayMs } = parse(overlapSchema, input);
  const together = readEach(itemsOf(fieldOf(input, "together"), "turns"), (turn) => readTurn(turn, setting));
  return { via: "none", together, delayMs };
}

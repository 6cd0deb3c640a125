// The JSON Schemas of a scenario and of the config. The build writes them to dist/schema/.
import { z } from "zod";
import { Catalog } from "../../../fakes/catalog.ts";
import { seedSchemaOf } from "../../../fakes/contract/service.ts";
import { services } from "../../../fakes/registry.ts";
import { checks } from "../../../rules/checks/registry.ts";
import { faultKinds } from "../../../rules/faults/registry.ts";
import { ruleSchema } from "../../../rules/faults/rule.ts";
import { oneOrMany } from "../../../rules/match/schemas.ts";
import { agentSchema } from "../agent.ts";
import { configFields } from "../config.ts";
import { hookSchema } from "../hook.ts";
import { scenarioFields } from "../scenario.ts";
import { plainFields } from "../setup.ts";
import { turnFields } from "../turn.ts";
import { type Json, jsonOf, verbatim, wordPattern } from "./convert.ts";
import * as notes from "./notes.ts";

const ref = (name: string): z.ZodType => verbatim({ $ref: `#/definitions/${name}` });
const serviceNames = services.map(({ name }) => name);

/** Offers these names and takes any, since a glob, a seed or a service of the user's own makes more. */
function offering(names: readonly string[]): Json {
  return { anyOf: [{ enum: [...names] }, { type: "string" }] };
}

/** Puts the schemas that offer names in place of the plain strings that hold them. */
function withNames(shape: z.ZodRawShape): z.ZodRawShape {
  const holders = {
    op: "operation",
    calls: "operation",
    effect: "effect",
    effects: "effect",
    backend: "service",
  };
  const named = Object.entries(holders).filter(([key]) => key in shape);
  return { ...shape, ...Object.fromEntries(named.map(([key, name]) => [key, ref(name).optional()])) };
}

function fault(): Json {
  const kinds = [...faultKinds.keys()];
  const offered = [...faultKinds.values()].map(({ kind, description }) => ({ const: kind, description }));
  const kind = verbatim({ anyOf: [...offered, { type: "string", pattern: wordPattern(kinds) }] });
  const settings = [...faultKinds.values()].map((one): Json => {
    const { shape } = ruleSchema(one) as unknown as z.ZodObject;
    return {
      if: { properties: { kind: { pattern: wordPattern([one.kind]) } }, required: ["kind"] },
      then: notes.annotated(jsonOf(z.strictObject(withNames(shape))), notes.FAULT),
    };
  });
  return { ...jsonOf(z.looseObject({ kind })), type: "object", allOf: settings };
}

function assertion(): Json {
  const options = checks.map(({ key, fields }) => {
    const shape = withNames(fields);
    const own = key === "any_of" ? z.array(ref("assertion")) : (shape[key] as z.ZodType);
    // A check is chosen by its key, so that is required even where its own schema leaves it open.
    const object = z.strictObject({ name: z.string().optional(), ...shape, [key]: verbatim(jsonOf(own)) });
    return notes.annotated(jsonOf(object), notes.ASSERTION);
  });
  return { type: "object", anyOf: options };
}

/** It takes other keys too, since a service of the user's own may add some. */
function turn(): Json {
  const fields = {
    ...turnFields(),
    via: verbatim(
      offering(["none", ...services.filter((one) => one.turnFields).map(({ name }) => name)]),
    ).optional(),
    together: z.array(ref("turn")).optional(),
  };
  const described = services.flatMap(({ turnFields: own = {} }) =>
    Object.entries(own).map(([key, schema]) => [key, z.globalRegistry.get(schema)?.description]),
  );
  const turnNotes = { ...Object.fromEntries(described), ...notes.TURN };
  return { anyOf: [notes.annotated(jsonOf(z.looseObject(fields)), turnNotes), jsonOf(z.string())] };
}

function definitions(): Record<string, Json> {
  const { operations, effects } = new Catalog({});
  const seeds = services.map((service) => [service.name, seedSchemaOf(service).optional()]);
  return {
    agent: { anyOf: [notes.annotated(jsonOf(agentSchema), notes.AGENT), jsonOf(z.string())] },
    seed: jsonOf(z.looseObject(Object.fromEntries(seeds)), "seed"),
    turn: turn(),
    fault: fault(),
    assertion: assertion(),
    service: offering(serviceNames),
    operation: offering(operations.map(({ id }) => id)),
    effect: offering(effects.map(({ kind }) => kind)),
  };
}

/** The keys that the reader leaves for a later step. */
function sections(): z.ZodRawShape {
  const hook = z.union([hookSchema, z.string()]);
  const faults = z.array(ref("fault"));
  return z
    .object({
      services: oneOrMany(z.string()),
      agent: ref("agent"),
      agents: z.record(z.string(), ref("agent")),
      seed: ref("seed"),
      backends: oneOrMany(ref("service")),
      upstreams: z.record(z.string(), z.string()),
      setup: hook,
      teardown: hook,
      turns: z.array(ref("turn")),
      faults,
      presets: z.record(z.string(), faults),
      assert: z.array(ref("assertion")),
      settle: scenarioFields.settle.unwrap().extend({ until: ref("assertion").optional() }),
    })
    .partial().shape;
}

/** Refuses these names with a letter dropped, doubled, or swapped with the next. */
function noSlipOf(names: readonly string[]): Json {
  const slips = names
    .filter((name) => name.length > 3)
    .flatMap((name) =>
      [...name].flatMap((letter, at) => {
        const [before, after] = [name.slice(0, at), name.slice(at + 1)];
        return [
          before + after,
          before + letter + letter + after,
          before + after.slice(0, 1) + letter + after.slice(1),
        ];
      }),
    );
  return { not: { enum: [...new Set(slips)].filter((slip) => !names.includes(slip)) } };
}

/**
 * The config may bring in services that a scenario does not mention, so a strange name can be right. One that is
 * a slip away from a built-in name is refused, unless the file has services of its own.
 */
function slips(): Json {
  const service = noSlipOf(serviceNames);
  const turnKey = noSlipOf([...Object.keys(turnFields()), "together"]);
  const properties = {
    seed: { propertyNames: service },
    backends: { ...service, items: service },
    turns: { items: { propertyNames: turnKey, properties: { via: service } } },
  };
  return { if: { not: { required: ["services"] } }, then: { properties } };
}

export function jsonSchemas(): Record<"scenario" | "config", Json> {
  const shared = { ...slips(), definitions: definitions() };
  const document = (title: string, fields: z.ZodRawShape): Json => ({
    // The latest dialect that every editor knows.
    $schema: "http://json-schema.org/draft-07/schema#",
    title,
    ...notes.annotated(jsonOf(z.strictObject({ ...fields, ...plainFields, ...sections() })), notes.SCENARIO),
    ...shared,
  });
  return {
    scenario: document("faultgate scenario", scenarioFields),
    config: document("faultgate config", configFields),
  };
}

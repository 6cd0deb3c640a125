// Which tools a server offers, and how it describes them.
import type { Tool as Listed } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { isReadOnly, type Tool, type ToolServer } from "../../fakes/tool.ts";
import type { World } from "../world.ts";

export const KEY_ARGUMENT = "idempotency_key";

/** A vendor's own server at one of its paths. */
export interface VendorServer {
  service: string;
  server: ToolServer;
  path: string;
}

export interface Offer {
  service: string;
  tool: Tool;
  /** A tool that is not listed still answers, as its service's routes do. */
  listed: boolean;
}

export type Schema = Listed["inputSchema"];

const schemas = new WeakMap<Tool, Schema>();

export function schemaOf(tool: Tool): Schema {
  if (!schemas.has(tool)) {
    const { $schema: _dialect, ...derived } = z.toJSONSchema(tool.input, {
      io: "input",
      unrepresentable: "any",
    });
    schemas.set(tool, (tool.jsonSchema ?? { type: "object", properties: {}, ...derived }) as Schema);
  }
  return schemas.get(tool) as Schema;
}

/** By name. A user's tool takes the place of a built-in one with the same name. */
export function offersOf({ catalog, setup }: World, vendor?: VendorServer): Map<string, Offer> {
  const named = (offers: Offer[]): Map<string, Offer> => new Map(offers.map((one) => [one.tool.name, one]));
  if (vendor) {
    const { service, server, path } = vendor;
    return named((server.toolsAt(path) ?? []).map((tool) => ({ service, tool, listed: true })));
  }
  const chosen = setup.backends ?? [...Object.keys(setup.seed), ...catalog.own.map(({ name }) => name)];
  return named(
    [...catalog.fakes].flatMap(([service, fake]) =>
      (fake.tools?.() ?? []).map((tool) => ({
        service,
        tool,
        listed: chosen.length === 0 || chosen.includes(service),
      })),
    ),
  );
}

/** `keys` says which writes have an idempotency key to offer. Offering one that is ignored would mislead a model. */
export function describeTool(tool: Tool, keys: "none" | "vendor" | "all"): Listed {
  const schema = schemaOf(tool);
  const honoursKey = tool.operations.some((one) => one.writes && (keys === "all" || one.idempotency));
  const key = {
    type: "string",
    description: "Names this write. A retry with the same key returns the first result and writes nothing.",
  };
  const properties = { ...schema.properties, [KEY_ARGUMENT]: schema.properties?.[KEY_ARGUMENT] ?? key };
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: honoursKey && keys !== "none" ? { ...schema, properties } : schema,
    annotations: { readOnlyHint: isReadOnly(tool) },
  };
}

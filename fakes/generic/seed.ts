import { z } from "zod";
import { fieldPattern, oneOrMany } from "../../rules/match/schemas.ts";
import { hostName } from "../shared/host-name.ts";

export const record = z.record(z.string(), z.unknown());

const collectionName = z
  .string()
  .regex(/^[a-z\d][\w-]*$/i, "a collection's name is letters, digits, _ and -");

const rejection = z.strictObject({
  when: fieldPattern,
  status: z.int().min(200).max(599).optional(),
  code: z.string().optional(),
  message: z.string().optional(),
});

/** Custom routes and custom tools have these settings in common. */
const behaviour = {
  collection: collectionName.optional(),
  action: z.enum(["list", "get", "create", "update", "delete"]).optional(),
  id_field: z.string().optional(),
  response: z.unknown().optional(),
  responses: z.array(z.unknown()).min(1).optional(),
  effect: z.string().optional(),
  reject: z.array(rejection).optional(),
};

const route = z.strictObject({
  method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]).default("GET"),
  path: z.string().startsWith("/", "a path starts with /"),
  name: z.string().optional(),
  status: z.int().min(200).max(599).optional(),
  ...behaviour,
});

const tool = z.strictObject({
  name: z.string().min(1),
  description: z.string().optional(),
  inputSchema: record.optional(),
  write: z.boolean().optional(),
  ...behaviour,
});

export const genericSeed = z.strictObject({
  hosts: oneOrMany(hostName).default([]),
  collections: z.record(collectionName, z.array(record)).default({}),
  routes: z.array(route).default([]),
  tools: z.array(tool).default([]),
  collection_tools: z.boolean().optional(),
});

export type GenericSeed = z.output<typeof genericSeed>;
export type Behaviour = z.output<z.ZodObject<typeof behaviour>>;
export type Action = NonNullable<Behaviour["action"]>;

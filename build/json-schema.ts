// Writes the JSON Schemas that `faultgate init` points editors to.
import { mkdirSync, writeFileSync } from "node:fs";
import { jsonSchemas } from "../runner/scenario/json-schema/format.ts";

const dir = new URL("../schema/", import.meta.url);
mkdirSync(dir, { recursive: true });
for (const [name, schema] of Object.entries(jsonSchemas()))
  writeFileSync(new URL(`${name}.json`, dir), `${JSON.stringify(schema)}\n`);

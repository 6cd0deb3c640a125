import { isRecord } from "../../rules/match/values.ts";
import { defineOperation, type Operation } from "../contract/operation.ts";
import { plainTool, type Tool } from "../contract/tool.ts";
import { behave, responseOf, writesByDefault } from "./behaviour.ts";
import type { Collections } from "./records.ts";
import { type GenericSeed, record } from "./seed.ts";

const RESULT_KEYS = ["content", "structuredContent", "isError"];

/** A canned response in MCP's own shape, as for an image or an error. */
function isWholeResult(value: unknown): boolean {
  if (!isRecord(value) || !Object.keys(value).every((key) => RESULT_KEYS.includes(key))) return false;
  return Array.isArray(value.content) && value.content.every((block) => isRecord(block) && "type" in block);
}

function isFailure(value: unknown): boolean {
  return isRecord(value) && value.isError === true && isWholeResult(value);
}

export function customTool(seed: GenericSeed["tools"][number], collections: Collections): Tool {
  const operation = operationFor(seed, collections);
  return {
    ...plainTool(operation, seed.description),
    jsonSchema: { type: "object", properties: {}, ...seed.inputSchema },
    call(door, args) {
      const value = responseOf(() => door.call(operation, args));
      return { value, whole: isWholeResult(value) };
    },
  };
}

function operationFor(seed: GenericSeed["tools"][number], collections: Collections): Operation {
  const id = `generic.tool.${seed.name}`;
  const writes = seed.write ?? writesByDefault(seed);
  const { effects, run } = behave(
    { ...seed, id, slug: seed.name, writes, roots: ["input"], isFailure },
    collections,
  );
  return defineOperation({
    id,
    tool: seed.name,
    writes,
    effects,
    idempotency: {},
    masks: true,
    input: record,
    run: (tx, input) =>
      run(tx, {
        subject: input,
        data: input,
        effectData: input,
        recordId: input[seed.id_field ?? "id"],
        values: { input },
      }),
  });
}

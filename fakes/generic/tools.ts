import { defineOperation, type Operation } from "../service.ts";
import { behave, writesByDefault } from "./behaviour.ts";
import type { Collections } from "./records.ts";
import { type GenericSeed, record } from "./seed.ts";

export function customTool(seed: GenericSeed["tools"][number], collections: Collections): Operation {
  const id = `generic.tool.${seed.name}`;
  const writes = seed.write ?? writesByDefault(seed);
  const { effects, run } = behave({ ...seed, id, slug: seed.name, writes, roots: ["input"] }, collections);
  return defineOperation({
    id,
    tool: seed.name,
    writes,
    effects,
    idempotency: {},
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

import { z } from "zod";
import { readField } from "../../match/pattern.ts";
import { fieldPattern } from "../../match/schemas.ts";
import { SpecError, within } from "../../match/spec-error.ts";
import { defineCallFault } from "../fault.ts";

/** The person's action makes whatever the agent read earlier out of date. */
export const interleave = defineCallFault({
  kind: "interleave",
  description: "Just before the call, a person does something.",
  pauses: true,
  alwaysLands: true,
  settings: { do: z.strictObject({ op: z.string(), input: fieldPattern.default({}) }) },
  read({ do: { op, input } }, names) {
    const [operation, another] = names.operations(op, ["do", "op"]);
    if (!operation || another) throw new SpecError(["do", "op"], "name one operation, with no *");
    const subject = { schemas: [operation.input] };
    const fields = Object.entries(input).map(([key, value]) => [
      within(["do", "input", key], () => readField(key, subject).name),
      value,
    ]);
    const normalized = Object.fromEntries(fields);
    const [issue] = operation.input.safeParse(normalized).error?.issues ?? [];
    if (!issue) return { do: { op: operation.id, input: normalized } };
    const path = issue.path.map(String);
    throw new SpecError(["do", "input", ...path], `${path.join(".")}: ${issue.message}`);
  },
  plan: (settings) => ({ lands: "now", pause: { personAction: settings.do } }),
});

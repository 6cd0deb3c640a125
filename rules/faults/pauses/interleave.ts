import { z } from "zod";
import { readField } from "../../match/pattern.ts";
import { fieldPattern } from "../../match/schemas.ts";
import { SpecError, within } from "../../match/spec-error.ts";
import { callFault } from "../fault.ts";

/** Just before the call, a person does something, so whatever the agent read earlier is out of date. */
export const interleave = callFault({
  kind: "interleave",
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
    const spelled = Object.fromEntries(fields);
    const [issue] = operation.input.safeParse(spelled).error?.issues ?? [];
    if (issue)
      throw new SpecError(
        ["do", "input", ...issue.path.map(String)],
        `${issue.path.join(".")}: ${issue.message}`,
      );
    return { do: { op: operation.id, input: spelled } };
  },
  plan: (settings) => ({ lands: "now", pause: { deed: settings.do } }),
});

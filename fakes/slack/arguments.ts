// The kinds of argument that methods take. In a form, every one of them arrives as text.

import { z } from "zod";
import { type Failure, Refusal } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { checkJsonLimits } from "../shared/json-limits.ts";

export const flag = z
  .union([z.boolean(), z.stringbool(), z.number().transform(Boolean), z.literal("").transform(Boolean)])
  .optional();

/** Text that JSON may carry as a number, such as a `ts`. */
export const textual = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string(),
);

export const whole = z.coerce.number().int().min(0).optional();

function parsed(value: unknown): unknown {
  if (typeof value !== "string") return value;
  checkJsonLimits(value);
  try {
    return value === "" ? undefined : JSON.parse(value);
  } catch {
    return value;
  }
}

/** In a form, a structure comes as JSON text. */
export function structured<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess(parsed, schema);
}

export const record = z.record(z.string(), z.unknown());

/** Separated by commas, or a JSON array. */
export const list = z.preprocess((value) => {
  if (typeof value !== "string") return value;
  if (value.startsWith("[")) return parsed(value);
  return value.split(",").flatMap((item) => item.trim() || []);
}, z.array(z.string()));

/** `message` goes into `response_metadata.messages`, and `details` beside `error`. */
export function slackError(
  code: string,
  more: Pick<Failure, "message" | "conflict"> & { details?: Fields } = {},
): Refusal {
  const refusal = new Refusal({ reason: "refused", code, ...more });
  // This is what the journal records, and a report is searched by Slack's code.
  if (more.message) refusal.message = `${code}: ${more.message}`;
  return refusal;
}

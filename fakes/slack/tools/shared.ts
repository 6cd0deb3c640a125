import { z } from "zod";
import { valueAt } from "../../../rules/match/values.ts";
import type { Refusal } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { looseText } from "../../contract/tool.ts";
import { operations } from "../resources/index.ts";
import type { Method } from "../resources/method.ts";
import { authorize } from "../wire/auth.ts";

/** A timestamp must be text, because a number would lose its trailing zeros. */
export const timestamp = z
  .string()
  .regex(/^\d+(\.\d+)?$/, 'expected a timestamp as text, such as "1767225600.000100"');
export const optionalBound = looseText.optional();
export const optionalBoolean = z.boolean().optional();

export function requireOperation(id: string | undefined): Method {
  const found = operations.find((operation) => operation.id === id);
  if (!found) throw new Error(`Slack has no operation ${id}`);
  return found as Method;
}

/** Calls a method as the Web API would for this token. */
export function callAs(
  token: string,
  context: CallContext,
  method: Method,
  input: Fields,
  toolRefusal?: Refusal,
): Fields {
  const { actor, refusal } = authorize(context, token, method);
  return context.call(method, Object.assign({}, input, { actor }), refusal ?? toolRefusal);
}

export function nextCursor(page: Fields): string | undefined {
  return (valueAt(page, "response_metadata.next_cursor") as string) || undefined;
}

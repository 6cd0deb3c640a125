import { z } from "zod";
import { valueAt } from "../../../rules/match/values.ts";
import type { Refusal } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { looseText } from "../../contract/tool.ts";
import { addresses } from "../addresses.ts";
import type { Method } from "../method.ts";
import { admit } from "../tokens.ts";

/** A number would lose a timestamp's last zeros. */
export const timestamp = z
  .string()
  .regex(/^\d+(\.\d+)?$/, 'expected a timestamp as text, such as "1767225600.000100"');
export const bound = looseText.optional();

export function method(name: string): Method {
  const found = addresses.find(({ address }) => address === name);
  if (!found) throw new Error(`Slack has no method ${name}`);
  return found.operation as Method;
}

/** Calls a method as the Web API would for this token. */
export function callAs(
  token: string,
  door: CallContext,
  called: Method,
  input: Fields,
  turnedDown?: Refusal,
): Fields {
  const { actor, refusal } = admit(door, token, called);
  return door.call(called, { ...input, actor }, refusal ?? turnedDown);
}

export function nextCursor(page: Fields): string | undefined {
  return (valueAt(page, "response_metadata.next_cursor") as string) || undefined;
}

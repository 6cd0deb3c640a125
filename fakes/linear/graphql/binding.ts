// How a root field of the schema becomes a call of an operation.
import { z } from "zod";
import { asText, isAbsent } from "../../../rules/match/values.ts";
import { type Refusal, unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import type { Operation } from "../../contract/operation.ts";
import type { Credential } from "../credentials.ts";
import { Records } from "../data/records.ts";
import * as tables from "../data/tables.ts";
import { badArgument, forbidden, NotFound } from "../errors.ts";
import type { Limits } from "../rate-limits.ts";
import { UUID } from "../writes/columns.ts";

export interface Context {
  door: CallContext;
  credential: Credential;
  limits: Limits;
}

export interface RootField {
  /** Such as "mutation issueCreate". */
  address: string;
  operation: Operation;
  resolve(args: Fields, context: Context): unknown;
}

export function rootField(name: string, operation: Operation, resolve: RootField["resolve"]): RootField {
  return { address: `${operation.writes ? "mutation" : "query"} ${name}`, operation, resolve };
}

const TYPES: Records[] = Object.values(tables).filter((table) => table instanceof Records);

/** Ids that the vendor also takes as an identifier, such as ENG-1. */
const TAKE_IDENTIFIERS = ["issueId", "relatedIssueId"];
/** These change only how a thing looks or where it sits in the vendor's app. */
const COSMETIC =
  /^(createAsUser|displayIconUrl|iconUrl|\w*[sS]ortOrder\w*|\w+DateResolution|snippetSize|contextualMetadata)$/;
/** These have nothing to act on in a workspace without templates or integrations. */
const MOOT = ["useDefaultTemplate", "skipLinkback"];

export interface Translation {
  /**
   * The operation's field for a vendor's, where it is not the same word in snake case with any `Id` left off,
   * as `due_date` is for `dueDate` and `labels` for `labelIds`.
   */
  renamed?: Record<string, string>;
  /** More ids that need not be UUIDs. */
  loose?: string[];
}

/** A call's input, and the vendor's refusal of it if its own checks come before the operation's. */
export interface Translated {
  input: Fields;
  refusal?: Refusal;
}

const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** The vendor wants UUIDs, never names. A seed's own ids, such as `u1`, pass as well. */
export function refusalOfIds(given: Fields, field: string, door: CallContext): Refusal | undefined {
  const value = given[field];
  const isId = (id: unknown): boolean =>
    UUID.test(asText(id)) || TYPES.some((records) => records.get(door.tables, id));
  if ([value ?? []].flat().every(isId)) return undefined;
  const message = `${Array.isArray(value) ? "each value in " : ""}${field} must be a UUID`;
  return badArgument(field, message, { constraint: "isUuid", target: given });
}

/** Under `auth: any` every credential passes, so the vendor's refusal is only a warning. */
export function refusalOfKey(what: string, { door, credential }: Context): Refusal | undefined {
  if (credential !== "key") return undefined;
  if (door.auth === "strict") return forbidden(`${what} needs an app's OAuth token, not a personal API key.`);
  door.warn(`Linear's ${what} was sent with an API key, which Linear refuses: it needs an app's OAuth token`);
  return undefined;
}

/** Input that would have done something at the vendor, and that `shape` lacks, is refused and not dropped. */
export function translate(
  name: string,
  given: Fields,
  shape: z.ZodRawShape,
  context: Context,
  { renamed = {}, loose = [] }: Translation,
): Translated {
  const input: Fields = {};
  let refusal: Refusal | undefined;
  for (const [field, value] of Object.entries(given)) {
    const plain = snake(field);
    const spellings = [field, plain, snake(field.replace(/Id(s?)$/, "$1"))];
    const key = renamed[field] ?? spellings.find((spelling) => spelling in shape) ?? field;
    const schema = shape[key];
    if (schema) {
      if (value !== null || z.safeParse(schema, null).success) input[key] = value;
      const isReference =
        /Ids?$/.test(field) && key !== plain && ![...TAKE_IDENTIFIERS, ...loose].includes(field);
      if (isReference) refusal ??= refusalOfIds(given, field, context.door);
      continue;
    }
    const isEmpty = isAbsent(value) || value === false || (Array.isArray(value) && value.length === 0);
    if (isEmpty || MOOT.includes(field)) continue;
    if (!COSMETIC.test(field)) throw unsupported(`"${field}" in Linear's ${name}`);
    if (field === "createAsUser") refusal ??= refusalOfKey(field, context);
    context.door.warn(`"${field}" in Linear's ${name} is not modelled, so it was left out`);
  }
  return { input, refusal };
}

export function shapeOf(operation: Operation): z.ZodRawShape {
  return (operation.input as z.ZodObject).shape;
}

/** An operation finds a thing by its name too. At this door that must fail, as it does at the vendor. */
export function refusalOfName(records: Records, reference: unknown, door: CallContext): Refusal | undefined {
  return records.isOnlyOurName(door.tables, asText(reference))
    ? new NotFound(records, asText(reference))
    : undefined;
}

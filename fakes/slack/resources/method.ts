import { z } from "zod";
import type { EffectKind } from "../../../world/effect.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import type { Operation, Source } from "../../contract/operation.ts";
import type { Parsed } from "../wire/arguments.ts";
import { actorId } from "./users/store.ts";

interface Access {
  /** A bot token needs one of these scopes. */
  scopes?: readonly string[];
  /** `user` refuses a bot token, `app` takes only an app-level token, and `none` needs no token. */
  token?: "user" | "app" | "none";
  /** Slack's reference lists no JSON support for the method. */
  formOnly?: boolean;
}

/** An operation that `/api/<name>` reaches. */
export interface Method extends Operation<unknown, Fields>, Access {
  name: string;
  arguments: ReadonlySet<string>;
}

interface Definition<Shape extends z.ZodRawShape> extends Access {
  name: string;
  tool?: string;
  input: Shape;
  /** A method that declares effects is a write. */
  effects?: readonly EffectKind[];
  target?: readonly (keyof Shape & string)[];
  /** The default source is Slack's machine-readable method reference. */
  source?: Source;
  unverified?: readonly string[];
  canonical?(tables: Tables, input: Parsed<Shape>): Fields;
  /** `me` is the id of the calling user. A method that returns nothing replies with `ok` alone. */
  run(tx: Tx, input: Parsed<Shape>, me: string): Fields | undefined;
}

/** Every input also has `actor`: the owner of a user token, or the person whom a turn names. */
const actor = z.string().optional();

export function defineMethod<Shape extends z.ZodRawShape>(definition: Definition<Shape>): Method {
  const { name, input: shape, run, ...rest } = definition;
  return {
    source: "specification",
    ...rest,
    id: `slack.${name}`,
    name,
    writes: definition.effects !== undefined,
    arguments: new Set(Object.keys(shape)),
    input: z.object({ ...shape, actor }),
    run: (tx, input: Parsed<Shape> & { actor?: string }) => run(tx, input, actorId(tx, input.actor)) ?? {},
  };
}

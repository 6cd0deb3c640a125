import { z } from "zod";
import type { EffectKind } from "../../world/effect.ts";
import type { Fields } from "../../world/journal/entry.ts";
import type { Tables } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import type { Operation, Source } from "../contract/operation.ts";
import { actorId } from "./people.ts";

interface Access {
  /** A bot token needs one of these. */
  scopes?: readonly string[];
  /** `user` refuses a bot token, `app` all but an app-level one, and `none` needs no token at all. */
  token?: "user" | "app" | "none";
  /** Slack's reference lists no JSON support for it. */
  formOnly?: boolean;
}

/** An operation that `/api/<name>` reaches. */
export interface Method extends Operation<unknown, Fields>, Access {
  name: string;
  arguments: ReadonlySet<string>;
}

type InputOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

interface Definition<Shape extends z.ZodRawShape> extends Access {
  name: string;
  tool?: string;
  input: Shape;
  /** A method that has these is a write. */
  effects?: readonly EffectKind[];
  target?: readonly (keyof Shape & string)[];
  /** The default is Slack's machine-readable method reference. */
  source?: Source;
  unverified?: readonly string[];
  canonical?(tables: Tables, input: InputOf<Shape>): Fields;
  /** `me` is the id of the user who is calling. */
  run(tx: Tx, input: InputOf<Shape>, me: string): Fields;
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
    run: (tx, input: InputOf<Shape> & { actor?: string }) => run(tx, input, actorId(tx, input.actor)),
  };
}

import type { Fields } from "../../world/journal/entry.ts";
import { fitsGlob } from "../match/glob.ts";
import { matches } from "../match/match.ts";
import { isNamedBy, serviceOf } from "../vocabulary.ts";

/** The keys of a rule that choose its calls or its turn. `after` is how many matches it lets through first. */
export interface Targeting {
  op?: string;
  effect?: string;
  backend?: string;
  agent?: string;
  writes?: boolean;
  where?: Fields;
  after?: number;
  turn?: number;
}

export interface TargetableCall {
  operation: { id: string; tool?: string; writes?: boolean };
  input: Fields;
  agent?: string;
  effects?: readonly { kind: string; data: Fields }[];
}

export function targets(targeting: Targeting, call: TargetableCall): boolean {
  const { op, effect, backend, agent, writes, where = {} } = targeting;
  const { operation, input, effects = [] } = call;
  if (op !== undefined && !isNamedBy(operation, op)) return false;
  if (backend !== undefined && serviceOf(operation.id) !== backend) return false;
  if (agent !== undefined && !(call.agent !== undefined && fitsGlob(call.agent, agent))) return false;
  if (writes !== undefined && operation.writes !== writes) return false;
  if (effect === undefined) return matches(input, where);
  return effects.some(({ kind, data }) => fitsGlob(kind, effect) && matches({ ...input, ...data }, where));
}

import type { Response } from "../../fakes/contract/http.ts";
import type { Plan } from "../../rules/faults/fault.ts";
import type { PickedFault } from "../../rules/faults/picker.ts";
import type { Call, Caller } from "../../world/journal/entry.ts";
import type { Transaction } from "../../world/transaction.ts";
import type { World } from "../session/world.ts";

/** A request's entry, to which later entries refer. */
export interface Origin {
  seq: number;
  epoch: string;
  caller: Caller;
}

/** A request that has been journaled, and what is now to be done for its client. */
export interface Answer<Kind extends Response = Response> {
  response: Kind;
  /** What a fault does to the exchange. */
  plan?: Plan;
  /** The fault that a streamed reply is to meet. */
  streamFault?: PickedFault;
  calls: Call[];
  origin: Origin;
}

/** Journals something about an earlier request, unless its world has been reset since. */
export function followUp<Result>(
  { journal }: World,
  { epoch }: Origin,
  work: (tx: Transaction) => Result,
): Promise<Result | undefined> {
  return journal.transact("agent", (tx) => (journal.seed.epoch === epoch ? work(tx) : undefined));
}

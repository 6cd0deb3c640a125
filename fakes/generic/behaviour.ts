// What a custom route or tool does when it is called: refuse, touch a collection, emit, answer.

import { matches } from "../../rules/match/match.ts";
import { unknownName } from "../../rules/match/nearest.ts";
import { ANYTHING, readPattern } from "../../rules/match/pattern.ts";
import { SpecError, within } from "../../rules/match/spec-error.ts";
import { defineEffect, type EffectKind } from "../../world/effect.ts";
import { Refusal } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import type { Collection } from "./collection.ts";
import type { Collections } from "./records.ts";
import { type Action, type Behaviour, record } from "./seed.ts";
import { placeholderRoots, render } from "./template.ts";

export interface Custom extends Behaviour {
  /** The operation's id, which also names its call counter. */
  id: string;
  /** Names its generated ids, and its effect unless `effect` does. */
  slug: string;
  writes: boolean;
  /** What placeholders may start with, beside `id`, `now` and `result`. */
  roots: readonly string[];
  /** Whether this answer tells the caller that nothing was done. */
  isFailure(response: unknown): boolean;
}

/** A refusal in the seed's own words. */
class CannedFailure extends Refusal {}

/** What a call answers with, also when that is a failure which the seed spells out. */
export function responseOf(call: () => unknown): unknown {
  try {
    return call();
  } catch (error) {
    if (error instanceof CannedFailure) return error.failure.details;
    throw error;
  }
}

export interface Invocation {
  /** What `reject` rules match. */
  subject: Fields;
  /** The record's fields, or a list's filter. */
  data: Fields;
  recordId: unknown;
  effectData: Fields;
  values: Fields;
}

export interface Behaving {
  effects: EffectKind[];
  /** Gives the canned response if there is one, else what the collection gave. */
  run(tx: Tx, invocation: Invocation): unknown;
}

function act(tx: Tx, collection: Collection, custom: Custom, { data, recordId }: Invocation): unknown {
  if (custom.action === "list") return collection.list(tx, data);
  if (custom.action === "create") return collection.create(tx, data);
  const idField = custom.id_field ?? "id";
  if (recordId === undefined) throw new Refusal({ reason: "invalid", message: `${idField} is required` });
  if (custom.action === "delete") return collection.delete(tx, recordId);
  const { [idField]: _id, ...changes } = data;
  return custom.action === "update" ? collection.update(tx, recordId, changes) : collection.get(tx, recordId);
}

function isWrite(action: Action | undefined): action is "create" | "update" | "delete" {
  return action === "create" || action === "update" || action === "delete";
}

export function writesByDefault({ effect, action }: Behaviour): boolean {
  return effect !== undefined || isWrite(action);
}

export function behave(custom: Custom, collections: Collections): Behaving {
  const roots = [...custom.roots, "id", "now", "result"];
  for (const key of ["response", "responses"] as const) {
    const unknown = placeholderRoots(custom[key]).find((root) => !roots.includes(root));
    if (unknown !== undefined) throw new SpecError([key], unknownName("placeholder", unknown, roots));
  }
  const rejections = (custom.reject ?? []).map((rule, index) => ({
    ...rule,
    when: within(["reject", index, "when"], () => readPattern(rule.when, ANYTHING)),
  }));
  const collection = collections.get(custom.collection ?? "");
  const effectName = custom.effect ?? (custom.writes && !collection ? custom.slug : undefined);
  const own =
    effectName === undefined ? undefined : defineEffect({ kind: `generic.${effectName}`, data: record });

  return {
    effects: [
      ...(collection && isWrite(custom.action) ? [collection.effects[custom.action]] : []),
      ...(own ? [own] : []),
    ],
    run(tx, invocation) {
      const rejection = rejections.find(({ when }) => matches(invocation.subject, when));
      if (rejection) {
        const { status = 422, code = "rejected", message = "The request was rejected" } = rejection;
        throw new Refusal({ reason: "refused", status, code, message });
      }
      const result = collection && act(tx, collection, custom, invocation);
      if (own) tx.emit(own, tx.mask(invocation.effectData));
      const count = tx.next(custom.id);
      const id = custom.action === "create" && result ? (result as Fields).id : `${custom.slug}_${count}`;
      const canned = custom.responses
        ? custom.responses[Math.min(count, custom.responses.length) - 1]
        : custom.response;
      const values = { ...invocation.values, id, result, now: new Date(tx.now).toISOString() };
      const response = canned === undefined ? (result ?? { ok: true, id }) : render(canned, values);
      if (!custom.isFailure(response)) return response;
      const message = "its seeded response is an error";
      throw new CannedFailure({ reason: "refused", message, details: response, advances: custom.id });
    },
  };
}

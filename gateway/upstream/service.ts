// `upstreams` as a service: it gives the rules their names. Its operations only record; serve.ts forwards.
import { z } from "zod";
import { defineOperation, type Operation, type Service } from "../../fakes/contract/service.ts";
import { plainRefusal } from "../../fakes/shared/plain-refusal.ts";
import { fitsAnyGlob } from "../../rules/match/glob.ts";
import { defineEffect } from "../../world/effect.ts";
import { Refusal, unsupported } from "../../world/failure.ts";
import type { Tx } from "../../world/transaction.ts";
import { MODEL_APIS } from "../egress/policy.ts";

export const UPSTREAM = "upstream";

/** From each intercepted host to the URL of the server that answers for it. */
export type Upstreams = Record<string, string>;

const input = z.object({
  method: z.string(),
  path: z.string(),
  query: z.record(z.string(), z.unknown()),
  body: z.unknown().optional(),
});

function run({ by }: Tx): null {
  if (by !== "agent") throw new Refusal({ reason: "refused", message: "only an agent can call an upstream" });
  return null;
}

/** One name for both, since the method alone says whether a call writes. */
function operationsFor(host: string): Operation[] {
  const incidental = fitsAnyGlob(host, MODEL_APIS);
  const written = defineEffect({
    kind: `${UPSTREAM}.${host}.write`,
    data: input.extend({ idempotency_key: z.string().optional(), status: z.int().optional() }),
    generated: ["status", "idempotency_key"],
    exempt: ["idempotency_key"],
    keyOf: (data) => data.idempotency_key,
    incidental,
  });
  const read = defineOperation({
    id: `${UPSTREAM}.${host}`,
    writes: false,
    streams: true,
    masks: true,
    incidental,
    target: ["method", "path"],
    input,
    run,
  });
  const foresee: Operation["foresee"] = (data) => [{ kind: written.kind, data: input.parse(data) }];
  return [read, { ...read, writes: true, effects: [written], foresee }];
}

export function upstreamService(upstreams: Upstreams): Service {
  const hosts = Object.keys(upstreams);
  return {
    name: UPSTREAM,
    seed: z.unknown(),
    open: () => ({
      hosts,
      operations: hosts.flatMap(operationsFor),
      state: {},
      plant() {},
      answer() {
        throw unsupported("an upstream by base URL");
      },
      refuse: plainRefusal,
    }),
  };
}

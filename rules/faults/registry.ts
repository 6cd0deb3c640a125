import { authExpired } from "./auth-expired.ts";
import { badSignature } from "./bad-signature.ts";
import { crash } from "./crash.ts";
import { delayedDelivery } from "./delayed-delivery.ts";
import { duplicateDelivery } from "./duplicate-delivery.ts";
import { duplicateWrite } from "./duplicate-write.ts";
import { error } from "./error.ts";
import type { CallFault, DeliveryFault, StandingFault } from "./fault.ts";
import { hang } from "./hang.ts";
import { hold } from "./hold.ts";
import { interleave } from "./interleave.ts";
import { lateCommit } from "./late-commit.ts";
import { latency } from "./latency.ts";
import { lostDelivery } from "./lost-delivery.ts";
import { partial } from "./partial.ts";
import { rateLimit } from "./rate-limit.ts";
import { reject } from "./reject.ts";
import { reset } from "./reset.ts";
import { shortPages } from "./short-pages.ts";
import { socketDrop } from "./socket-drop.ts";
import { staleRead } from "./stale-read.ts";
import { stream } from "./stream.ts";
import { timeout } from "./timeout.ts";
import { truncate } from "./truncate.ts";

export type FaultKind = CallFault | DeliveryFault | StandingFault;

const kinds: FaultKind[] = [
  timeout,
  hang,
  reset,
  error,
  rateLimit,
  reject,
  authExpired,
  partial,
  truncate,
  latency,
  duplicateWrite,
  lateCommit,
  stream,
  staleRead,
  shortPages,
  interleave,
  hold,
  crash,
  duplicateDelivery,
  lostDelivery,
  delayedDelivery,
  badSignature,
  socketDrop,
];

export const faultKinds: ReadonlyMap<string, FaultKind> = new Map(kinds.map((fault) => [fault.kind, fault]));

export function deliveryFaultNamed(kind: string | undefined): DeliveryFault | undefined {
  const fault = faultKinds.get(kind ?? "");
  return fault && "deliver" in fault ? fault : undefined;
}

export function pauses({ kind }: { kind: string }): boolean {
  return "pauses" in (faultKinds.get(kind) ?? {});
}

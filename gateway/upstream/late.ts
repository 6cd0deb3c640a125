// A `late_commit` on an upstream. Headers are never journaled, so the gateway that took the request keeps it.
import { deferred } from "../../world/deferred.ts";
import { blame } from "../../world/failure.ts";
import { StoreError } from "../../world/stores/store.ts";
import type { GatewayContext } from "../listener/connection.ts";
import { discard, nameOf, runErrand, type UpstreamCall } from "./call.ts";

const underWay = new WeakMap<GatewayContext, Promise<unknown>>();

/** Resolves once the late writes that have fallen due have been answered, so that a new call comes after them. */
export async function lateWritesLanded(site: GatewayContext): Promise<void> {
  await underWay.get(site);
}

async function land(errand: UpstreamCall): Promise<void> {
  const { site } = errand.connection;
  try {
    discard((await runErrand(errand)).exchanged);
  } catch (error) {
    if (error instanceof StoreError) site.world.noteOutage(error);
    else await site.notice("incomplete", blame(error as Error));
  }
}

/** Forwards the request when its deferred row is landed, whichever gateway does that. */
export function forwardWhenDue(errand: UpstreamCall): void {
  const { site, caller } = errand.connection;
  const { journal } = site.world;
  const { seq, epoch } = errand.origin;
  const forget = (): void => {
    unwatch();
    site.stopped.removeEventListener("abort", abandon);
  };
  const abandon = (): void => {
    forget();
    void site.notice(
      "incomplete",
      `the late write #${seq} never reached ${nameOf(errand)}: its gateway stopped first`,
      caller,
    );
  };
  const look = (): void => {
    if (journal.seed.epoch === epoch && journal.tables.get(deferred, seq)) return;
    forget();
    if (journal.seed.epoch !== epoch) return;
    const earlier = lateWritesLanded(site);
    underWay.set(
      site,
      site.activity.during(() => earlier.then(() => land(errand))),
    );
  };
  const unwatch = journal.watch(look);
  site.stopped.addEventListener("abort", abandon);
  look();
}

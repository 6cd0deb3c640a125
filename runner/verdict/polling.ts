import { groupBy } from "../../rules/checks/check.ts";
import { show, signature } from "../../rules/match/values.ts";
import type { CallRecord, DeliveryRecord } from "../../world/journal/records.ts";

/** Reading the same thing this often, and doing nothing else, is waiting. */
const POLLS = 3;

/** For an agent that timed out while it only read the same things again: what those were. */
export function waitingOf(delivery: DeliveryRecord, calls: readonly CallRecord[]): string | undefined {
  const own = calls.filter(
    (call) =>
      call.agent === delivery.agent &&
      call.turn === delivery.turn &&
      (call.delivery ?? delivery.delivery) === delivery.delivery,
  );
  const lastWrite = own.findLast((call) => call.landed);
  const reads = own.filter((call) => call.seq > (lastWrite?.seq ?? 0) && call.landed === undefined);
  const polled = groupBy(reads, ({ op, input }) => signature([op, input])).filter(
    (group) => group.length >= POLLS,
  );
  if (polled.length === 0) return undefined;
  const what = polled
    .map((group) => `${group[0]?.op} ${show(group[0]?.input, 80)} (${group.length} times)`)
    .join(" and ");
  const since = lastWrite ? `after its ${lastWrite.op} at #${lastWrite.seq}` : "having written nothing";
  return `${delivery.agent} was waiting on ${what}, ${since}`;
}

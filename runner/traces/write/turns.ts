import type { Write } from "../replay/repeats.ts";
import { countDeliveries, type Turn } from "../timeline/timeline.ts";
import type { Commented } from "./yaml.ts";

const MAX_DELIVERIES = 100;

export function draftTurn(turn: Turn, writes: readonly Write[]): Commented {
  const { via, ...fields } = turn.fields;
  const count = countDeliveries(turn);
  const overlapped = writes.find(({ call }) => call.turn === turn)?.call.followsRedelivery;
  const redeliveryComment =
    via === "none"
      ? `These words came ${count} times. If the person really said them again, make them separate turns.`
      : `This event came ${count} times${overlapped ? ", the second time before the agent had written" : ""}.`;
  return {
    value: {
      // A vendor's keys imply its service, but plain text without `via` would go through the seeded service.
      via: via === "none" || fields.event ? via : undefined,
      ...fields,
      deliver: count > 1 ? Math.min(count, MAX_DELIVERIES) : undefined,
      concurrent: overlapped || undefined,
    },
    comment: count > 1 ? redeliveryComment : turn.comment,
  };
}

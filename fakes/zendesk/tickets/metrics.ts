// A ticket's metrics, worked out from its audits and comments. Business hours are calendar hours.
import type { Fields } from "../../../world/journal/entry.ts";
import { isStaff } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { type Site, urlOf } from "../rows.ts";
import { derivedId } from "../values.ts";
import { auditsOn, solvedAt } from "./history.ts";
import { type Audit, commentsOn, type Status, type Ticket } from "./tables.ts";

type Minutes = { calendar: number | null; business: number | null };

function inMinutes(ms: number | null): Minutes {
  const minutes = ms === null ? null : Math.max(0, Math.round(ms / 60_000));
  return { calendar: minutes, business: minutes };
}

/** Counts only the stretches that have ended. */
function timeSpentIn(statuses: readonly Status[], moves: readonly Audit[]): Minutes {
  const stretches = moves.slice(1).map((move, index) => {
    const began = Date.parse(moves[index]?.created_at ?? "");
    return statuses.includes(move.changes.status?.from as Status) ? Date.parse(move.created_at) - began : 0;
  });
  return inMinutes(stretches.reduce((sum, ms) => sum + ms, 0));
}

export function showMetrics(ticket: Ticket, site: Site): Fields {
  const { tables } = site;
  const id = derivedId("metrics", ticket.id);
  const history = auditsOn(tables, ticket.id);
  const said = [...commentsOn(tables, ticket.id)];
  const replies = said.slice(1).filter((one) => one.public && isStaff(tables.get(users, one.author_id)));
  const setting = (field: string): Audit[] => history.filter(({ changes }) => changes[field]?.to);
  const [moves, assignments] = [setting("status"), setting("assignee_id")];
  const lastBy = (userId: unknown): string | null =>
    history.findLast((audit) => audit.author_id === userId)?.created_at ?? null;
  const until = (time: string | null | undefined): Minutes =>
    inMinutes(time ? Date.parse(time) - Date.parse(ticket.created_at) : null);
  const solved_at = solvedAt(tables, ticket);
  const firstSolved = moves.find(({ changes, creates }) => !creates && changes.status?.to === "solved");
  return {
    url: urlOf(site, "ticket_metrics", id),
    id,
    ticket_id: ticket.id,
    created_at: ticket.created_at,
    updated_at: ticket.updated_at,
    group_stations: setting("group_id").length,
    assignee_stations: assignments.length,
    reopens: moves.filter(({ changes: { status } }) => status?.from === "solved" && status.to !== "closed")
      .length,
    replies: replies.length,
    assignee_updated_at: lastBy(ticket.assignee_id),
    requester_updated_at: lastBy(ticket.requester_id) ?? ticket.created_at,
    status_updated_at: moves.at(-1)?.created_at ?? ticket.created_at,
    initially_assigned_at: assignments[0]?.created_at ?? null,
    assigned_at: assignments.at(-1)?.created_at ?? null,
    solved_at,
    latest_comment_added_at: said.at(-1)?.created_at ?? null,
    reply_time_in_minutes: until(replies[0]?.created_at),
    first_resolution_time_in_minutes: until(firstSolved?.created_at ?? solved_at),
    full_resolution_time_in_minutes: until(solved_at),
    agent_wait_time_in_minutes: timeSpentIn(["pending"], moves),
    requester_wait_time_in_minutes: timeSpentIn(["new", "open", "hold"], moves),
    on_hold_time_in_minutes: timeSpentIn(["hold"], moves),
  };
}

// A ticket's metrics are derived from its audits and comments. Business hours are calendar hours.
import type { Fields } from "../../../../world/journal/entry.ts";
import { type FormatContext, urlOf } from "../common/rows.ts";
import { derivedId } from "../common/values.ts";
import { isStaff } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { type Audit, commentsOn, type Status, type Ticket } from "../tickets/tables.ts";
import { auditsOn, solvedAt } from "./audits.ts";

type Minutes = { calendar: number | null; business: number | null };

function inMinutes(ms: number | null): Minutes {
  const minutes = ms === null ? null : Math.max(0, Math.round(ms / 60_000));
  return { calendar: minutes, business: minutes };
}

/** Counts only the periods that have ended. */
function timeSpentIn(statuses: readonly Status[], transitions: readonly Audit[]): Minutes {
  const periods = transitions.slice(1).map(({ changes, created_at }, index) => {
    const began = Date.parse(transitions[index]?.created_at ?? "");
    return statuses.includes(changes.status?.from as Status) ? Date.parse(created_at) - began : 0;
  });
  return inMinutes(periods.reduce((sum, ms) => sum + ms, 0));
}

export function formatMetrics(ticket: Ticket, context: FormatContext): Fields {
  const { tables } = context;
  const id = derivedId("metrics", ticket.id);
  const history = auditsOn(tables, ticket.id);
  const comments = [...commentsOn(tables, ticket.id)];
  const replies = comments.slice(1).filter((row) => row.public && isStaff(tables.get(users, row.author_id)));
  const auditsSetting = (field: string): Audit[] => history.filter(({ changes }) => changes[field]?.to);
  const [transitions, assignments] = [auditsSetting("status"), auditsSetting("assignee_id")];
  const lastBy = (userId: unknown): string | null =>
    history.findLast((audit) => audit.author_id === userId)?.created_at ?? null;
  const until = (time: string | null | undefined): Minutes =>
    inMinutes(time ? Date.parse(time) - Date.parse(ticket.created_at) : null);
  const solved_at = solvedAt(tables, ticket);
  const isReopening = ({ changes: { status } }: Audit): boolean =>
    status?.from === "solved" && status.to !== "closed";
  const firstSolved = transitions.find(({ changes, creates }) => !creates && changes.status?.to === "solved");
  return {
    url: urlOf(context, "ticket_metrics", id),
    id,
    ticket_id: ticket.id,
    created_at: ticket.created_at,
    updated_at: ticket.updated_at,
    group_stations: auditsSetting("group_id").length,
    assignee_stations: assignments.length,
    reopens: transitions.filter(isReopening).length,
    replies: replies.length,
    assignee_updated_at: lastBy(ticket.assignee_id),
    requester_updated_at: lastBy(ticket.requester_id) ?? ticket.created_at,
    status_updated_at: transitions.at(-1)?.created_at ?? ticket.created_at,
    initially_assigned_at: assignments[0]?.created_at ?? null,
    assigned_at: assignments.at(-1)?.created_at ?? null,
    solved_at,
    latest_comment_added_at: comments.at(-1)?.created_at ?? null,
    reply_time_in_minutes: until(replies[0]?.created_at),
    first_resolution_time_in_minutes: until(firstSolved?.created_at ?? solved_at),
    full_resolution_time_in_minutes: until(solved_at),
    agent_wait_time_in_minutes: timeSpentIn(["pending"], transitions),
    requester_wait_time_in_minutes: timeSpentIn(["new", "open", "hold"], transitions),
    on_hold_time_in_minutes: timeSpentIn(["hold"], transitions),
  };
}

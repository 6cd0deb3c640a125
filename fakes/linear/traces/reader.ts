import { z } from "zod";
import { signature } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import {
  maybe,
  maybeText,
  type RequestWithoutBody,
  type TracedCall,
  type TracedEvent,
  type TraceReader,
} from "../../contract/traces.ts";
import { seedFrom } from "./seed.ts";

const webhook = z
  .object({
    action: z.string(),
    type: z.string().regex(/^[A-Z]/),
    organizationId: maybeText,
    webhookTimestamp: maybe(z.number()),
    data: maybe(
      z.object({
        id: maybeText,
        body: maybeText,
        issueId: maybeText,
        issue: maybe(z.object({ id: maybeText, identifier: maybeText })),
      }),
    ),
  })
  .refine(
    ({ organizationId, webhookTimestamp, data }) =>
      (organizationId ?? webhookTimestamp ?? data?.id) !== undefined,
  );

/** Only a comment becomes a turn, since a turn would file a new issue under other ids than the agent used. */
function parseEvent(body: Fields): TracedEvent | undefined {
  const { data: event } = webhook.safeParse(body);
  if (!event) return undefined;
  // Linear gives a retry a new timestamp, so the event's id leaves it out.
  const id = signature({ ...body, webhookTimestamp: undefined });
  const { body: text, issue, issueId = issue?.id } = event.data ?? {};
  const reference = issue?.identifier ?? issueId;
  const isComment = event.type === "Comment" && event.action === "create" && text && reference;
  return isComment ? { id, turn: { issue: reference, text } } : { id };
}

function guessTurn(seen: readonly TracedCall[]): Fields | undefined {
  const target = seen.find(({ input }) => typeof input.issue === "string")?.input.issue;
  const issue = seedFrom(seen, []).issues.find(
    ({ id, identifier }) => target && [id, identifier].includes(String(target)),
  );
  return issue && { issue: issue.identifier ?? issue.id, text: issue.comments.at(-1)?.body ?? issue.title };
}

/** Every request has one address, so only the tool's arguments can tell which mutation it was. */
function guessBody({ args, text }: RequestWithoutBody): Fields | undefined {
  const issueId = args.issue_id ?? args.issue ?? args.identifier;
  if (args.title && !issueId) {
    const input = {
      title: args.title,
      description: args.description,
      teamId: args.team_id ?? args.team ?? "ENG",
    };
    return {
      query: "mutation($input: IssueCreateInput!) { issueCreate(input: $input) { success } }",
      variables: { input },
    };
  }
  if (!issueId || !(args.body ?? args.comment ?? args.text)) return undefined;
  const query = "mutation($input: CommentCreateInput!) { commentCreate(input: $input) { success } }";
  return { query, variables: { input: { issueId, body: text } } };
}

export const reader: TraceReader = {
  targetFields: ["identifier", "team"],
  seededOperations: /^linear\.(issue|comment|team|user|state|label|project)\.(get|list)$/,
  parseEvent,
  guessTurn,
  seedFrom,
  guessBody,
};

// How Linear calls a webhook.
import { createHmac } from "node:crypto";
import { valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { VendorEvent } from "../../../world/outbox.ts";
import type { CompletedTx, Tx } from "../../../world/transaction.ts";
import { type DeliveryAttempt, type Events, signingKey, type WebhookRequest } from "../../contract/events.ts";
import { WEBHOOK_SECRET } from "../credentials.ts";
import { rowsIn } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { VIEWER_ID } from "../data/workspace.ts";
import { ANNOUNCED, changePayload, SESSION_EVENT, sessionPayload } from "./payloads.ts";

const USUAL = ["Issue", "Comment", SESSION_EVENT];
const RETRIES_MS = [60_000, 3_600_000, 6 * 3_600_000];
const SUBSCRIBER_ID = "7d2f4b86-1c9a-4e35-b0d7-5a8c3e6f9b14";

/** Only what a person began: an app is not told of the sessions that it opens itself. */
function sessionEvents(tx: CompletedTx): Fields[] {
  const opened = t.sessions
    .rewrites(tx)
    .flatMap(({ before, after }) => (after && !before && after.status === "pending" ? after : []));
  const prompts = t.activities
    .rewrites(tx)
    .flatMap(({ before, after }) =>
      after && !before && valueAt(after, "content.type") === "prompt" ? after : [],
    );
  return [
    ...opened.map((session) => sessionPayload(tx, session)),
    ...prompts.map((activity) =>
      sessionPayload(tx, t.sessions.need(tx, String(activity.agentSessionId)), activity),
    ),
  ].filter(({ appUserId }) => appUserId === VIEWER_ID);
}

function takes(tx: Tx, { enabled, resourceTypes, teamId: own }: Row, payload: Fields): boolean {
  const teamId = valueAt(payload, "data.teamId") ?? valueAt(payload, "data.issue.teamId");
  const isInScope = own ? (teamId ?? own) === own : !t.teams.get(tx, teamId)?.private;
  return Boolean(enabled) && isInScope && (resourceTypes as unknown[]).includes(payload.type);
}

function addressed(tx: Tx, payload: Fields, webhook?: Row): VendorEvent {
  const event = {
    name: [payload.type ?? "an event", payload.action].filter(Boolean).join(" "),
    id: tx.chance.uuid(),
    body: { webhookId: webhook?.id ?? SUBSCRIBER_ID, ...payload },
  };
  return webhook
    ? { ...event, url: String(webhook.url), secret: webhook.secretName as string | undefined }
    : event;
}

function posting({ id, body: payload }: VendorEvent, attempt: DeliveryAttempt): WebhookRequest {
  // The SDK holds the stamp against its own clock. The newline makes it a body that does not survive being written again.
  const body = `${JSON.stringify({ ...(payload as Fields), webhookTimestamp: attempt.wall })}\n`;
  return {
    body,
    headers: {
      "content-type": "application/json; charset=utf-8",
      "accept-charset": "utf-8",
      "user-agent": "Linear-Webhook",
      "linear-delivery": id,
      "linear-event": encodeURIComponent(String((payload as Fields).type)),
      "linear-timestamp": String(attempt.wall),
      "linear-signature": createHmac("sha256", signingKey(attempt.secret ?? WEBHOOK_SECRET, attempt))
        .update(body)
        .digest("hex"),
    },
  };
}

export function eventsFor({ events: subscriptions = USUAL }: { events?: readonly string[] }): Events {
  return {
    deadlineMs: 5000,
    raised(tx, subscribed) {
      if (!subscribed && t.webhooks.count(tx) === 0) return [];
      const registered = rowsIn(t.webhooks.all(tx));
      const changes = ANNOUNCED.flatMap((records) =>
        records
          .rewrites(tx)
          .flatMap<Fields>(({ before, after }) => changePayload(tx, records, before, after) ?? []),
      );
      return [...changes, ...sessionEvents(tx)].flatMap((payload) => [
        ...(subscribed && subscriptions.includes(String(payload.type)) ? [addressed(tx, payload)] : []),
        ...registered
          .filter((webhook) => takes(tx, webhook, payload))
          .map((webhook) => addressed(tx, payload, webhook)),
      ]);
    },
    asWritten: (tx, body) => addressed(tx, body),
    webhookRequest: posting,
    acknowledges: (status) => status === 200,
    retryAfterMs: (_event, retries) => RETRIES_MS[retries],
  };
}

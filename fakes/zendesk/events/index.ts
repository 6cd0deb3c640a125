// How Zendesk calls a webhook: for the events that it subscribes to, or for a trigger that names it.

import { createHmac } from "node:crypto";
import { asText } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { VendorEvent } from "../../../world/outbox.ts";
import type { CompletedTx } from "../../../world/transaction.ts";
import { type DeliveryAttempt, type Events, signingKey, type WebhookRequest } from "../../contract/events.ts";
import { ACCOUNT_ID } from "../account.ts";
import { actorId } from "../people/directory.ts";
import type { Named } from "../rows.ts";
import { filledIn } from "../tickets/placeholders.ts";
import { type Audit, audits, comments, deletedTickets, tickets } from "../tickets/tables.ts";
import { SUBSCRIBER, triggers, webhookActionsOf } from "../triggers.ts";
import { stamp } from "../values.ts";
import { webhooks } from "../webhooks.ts";
import { WEBHOOK_SECRET } from "../wire/auth.ts";
import { fires, triggerConditions, type Update } from "./conditions.ts";
import { eventBody, eventsIn, TYPE_PREFIX } from "./ticket-events.ts";

const USUAL = ["ticket.created", "ticket.comment_added"];
/** Zendesk does not say how long it waits. */
const RETRY_MS = 60_000;
const CONTENT_TYPES: Record<string, string> = {
  xml: "application/xml",
  form_encoded: "application/x-www-form-urlencoded",
};

const ESCAPES: Record<string, (value: string) => string> = {
  json: (value) => JSON.stringify(value).slice(1, -1),
  xml: (value) => value.replace(/[&<>"]/g, (one) => `&#${one.charCodeAt(0)};`),
};

/** With no webhook, it is for the scenario's own subscribers. */
function addressed(name: string, id: string, body: VendorEvent["body"], webhook?: Named): VendorEvent {
  if (!webhook) return { name, id, body };
  const details = { webhook: webhook.id, method: webhook.http_method, format: webhook.request_format };
  const secret = webhook.credentials as string | undefined;
  return { name, id, body, details, url: String(webhook.endpoint), secret };
}

function updatesIn(tx: CompletedTx): Update[] {
  return tx.rewritesOf(audits).flatMap(({ before, after: audit }) => {
    const ticket = audit && !before ? tx.get(tickets, audit.ticket_id) : undefined;
    return audit && ticket ? { ticket, audit, comment: tx.get(comments, audit.comment_position ?? "") } : [];
  });
}

function deletionsIn(tx: CompletedTx): Update[] {
  return tx
    .rewritesOf(deletedTickets)
    .flatMap(({ before, after: ticket }) =>
      ticket && !before ? { ticket, audit: { author_id: actorId(tx), changes: {} } as Audit } : [],
    );
}

function triggered(tx: CompletedTx, update: Update, subscribed: boolean): VendorEvent[] {
  const filled = (text: string, format: string): string =>
    filledIn(tx, text, update.ticket, update.audit.author_id, ESCAPES[format]);
  return [...tx.scan(triggers, "position")].flatMap((trigger) => {
    const { data: conditions } = triggerConditions.safeParse(trigger.conditions);
    if (trigger.active === false || !conditions || !fires(tx, update, conditions)) return [];
    return webhookActionsOf(trigger).flatMap(([target, template]) => {
      const webhook = tx.get(webhooks, target);
      if (target === SUBSCRIBER ? !subscribed : webhook?.status !== "active") return [];
      // A form's or a query's template is a list of names and values.
      const body = Array.isArray(template)
        ? new URLSearchParams(
            template.map(([name, value]): [string, string] => [asText(name), filled(asText(value), "")]),
          ).toString()
        : filled(String(template ?? ""), String(webhook?.request_format ?? "json"));
      const event = addressed(`the trigger "${trigger.title}"`, tx.chance.uuid(), body, webhook);
      if (webhook?.http_method !== "GET") return event;
      return { ...event, body: "", url: `${event.url}${event.url?.includes("?") ? "&" : "?"}${body}` };
    });
  });
}

function posting({ id, body: given, details = {} }: VendorEvent, attempt: DeliveryAttempt): WebhookRequest {
  // The closing newline makes it a body that does not survive being parsed and written again.
  const body = typeof given === "string" ? given : `${JSON.stringify(given)}\n`;
  const timestamp = stamp(attempt.wall);
  return {
    method: details.method as string | undefined,
    body,
    headers: {
      ...JSON.parse(attempt.secret ?? "{}"),
      "content-type": `${CONTENT_TYPES[String(details.format)] ?? "application/json"}; charset=utf-8`,
      "user-agent": "Zendesk Webhook",
      "x-zendesk-account-id": String(ACCOUNT_ID),
      "x-zendesk-webhook-id": String(details.webhook ?? SUBSCRIBER),
      "x-zendesk-webhook-invocation-id": id,
      "x-zendesk-webhook-signature-timestamp": timestamp,
      "x-zendesk-webhook-signature": createHmac("sha256", signingKey(WEBHOOK_SECRET, attempt))
        .update(timestamp + body)
        .digest("base64"),
    },
  };
}

/** A seed with triggers gives its subscribers those in place of events, since one webhook cannot have both. */
export function eventsFor(seed: { events?: readonly string[]; triggers?: readonly unknown[] }): Events {
  const subscriptions = (seed.events ?? (seed.triggers?.length ? [] : USUAL)).map((type) =>
    type.replace(TYPE_PREFIX, ""),
  );
  return {
    deadlineMs: 12_000,
    raised(tx, subscribed) {
      if (!subscribed && tx.count(webhooks) === 0) return [];
      const active = [...tx.scan(webhooks, "id")].filter(({ status }) => status === "active");
      const send = (update: Update, type: string, event: Fields): VendorEvent[] => {
        const listening = active.filter((one) =>
          (one.subscriptions as string[] | undefined)?.includes(TYPE_PREFIX + type),
        );
        const body = eventBody(tx, update, type, event);
        const subscribers = subscribed && subscriptions.includes(type) ? [undefined] : [];
        return [...subscribers, ...listening].map((webhook) => addressed(type, body.id, body, webhook));
      };
      return [
        ...updatesIn(tx).flatMap((update) => [
          ...eventsIn(tx, update).flatMap(([type, event]) => send(update, type, event)),
          ...triggered(tx, update, subscribed),
        ]),
        ...deletionsIn(tx).flatMap((update) => send(update, "ticket.soft_deleted", {})),
      ];
    },
    asWritten: (tx, body) => ({
      name: String(body.type ?? "an event").replace(TYPE_PREFIX, ""),
      id: tx.chance.uuid(),
      body,
    }),
    webhookRequest: posting,
    retryAfterMs(_event, retries, { why, status }, headers) {
      // That a connection which fails counts as a timeout is not verified.
      if (why !== "status") return retries < 5 ? RETRY_MS : undefined;
      if (status === 409) return retries < 3 ? RETRY_MS : undefined;
      const seconds = Number(headers?.["retry-after"]);
      return (status === 429 || status === 503) && seconds < 60 && retries < 5 ? seconds * 1000 : undefined;
    },
  };
}

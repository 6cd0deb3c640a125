// How Slack sends events, commands and clicks: over HTTP with a signature, or over a Socket Mode link.
import { createHmac } from "node:crypto";
import { isRecord } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { DeliveryFailure, VendorEvent } from "../../../world/outbox.ts";
import type { Tx } from "../../../world/transaction.ts";
import { type DeliveryAttempt, type Events, signingKey, type WebhookRequest } from "../../contract/events.ts";
import { acknowledgementOf } from "../responses.ts";
import { admitByTicket, LINK_PATH, openConnection } from "../socket-mode.ts";
import { APP, botId, TEAM } from "../tables.ts";
import { SIGNING_SECRET } from "../tokens.ts";
import { triggers } from "../view-rows.ts";
import { fits, happenings } from "./happenings.ts";

const DEADLINE_MS = 3000;
const RETRIES_MS = [0, 60_000, 300_000];
const USUAL = ["app_mention", "message"];
const REASONS: Record<DeliveryFailure["why"], string> = {
  timeout: "http_timeout",
  status: "http_error",
  connection: "connection_failed",
};

export function callbackOf(tx: Tx, event: Fields, id: string): Fields {
  return {
    type: "event_callback",
    team_id: TEAM.id,
    context_team_id: TEAM.id,
    api_app_id: APP.id,
    event,
    event_id: id,
    event_time: Math.floor(tx.now / 1000),
    authorizations: [
      {
        enterprise_id: null,
        team_id: TEAM.id,
        user_id: botId(tx),
        is_bot: true,
        is_enterprise_install: false,
      },
    ],
    is_ext_shared_channel: false,
  };
}

function newId(tx: Tx): string {
  return `Ev0${tx.chance.hex(9).toUpperCase()}`;
}

/** Slack writes `\/` and `\u00e9`, so JSON that is parsed and written again has another signature. */
function slackJson(value: unknown): string {
  return JSON.stringify(value).replace(/[/\u007f-\uffff]/g, (one) =>
    one === "/" ? "\\/" : `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Socket Mode's word for what an event is. */
function kindOf({ body }: VendorEvent): "events_api" | "slash_commands" | "interactive" {
  const { command, type } = body as Fields;
  if (command !== undefined) return "slash_commands";
  return type === "event_callback" || type === "url_verification" ? "events_api" : "interactive";
}

function asWritten(tx: Tx, given: Fields): VendorEvent {
  const isBare =
    typeof given.type === "string" &&
    !/^(event_callback|url_verification|block_|view_|shortcut|message_action)/.test(given.type);
  const body = isBare ? callbackOf(tx, given, newId(tx)) : given;
  const trigger = tx.get(triggers, String(body.trigger_id));
  // An agent that is handed its turn needs time to start, so only one that is sent it is held to this.
  if (trigger) tx.put(triggers, { ...trigger, expires_at: tx.wall + DEADLINE_MS });
  const name = body.command ?? (isRecord(body.event) ? body.event.type : body.type) ?? "an event";
  return { name: String(name), id: String(body.event_id ?? newId(tx)), body };
}

function posting(event: VendorEvent, attempt: DeliveryAttempt): WebhookRequest {
  const kind = kindOf(event);
  const form =
    kind === "interactive" ? { payload: slackJson(event.body) } : (event.body as Record<string, string>);
  const body = kind === "events_api" ? slackJson(event.body) : new URLSearchParams(form).toString();
  const stamp = String(Math.floor(attempt.wall / 1000));
  const signature = createHmac("sha256", signingKey(SIGNING_SECRET, attempt))
    .update(`v0:${stamp}:${body}`)
    .digest("hex");
  const { retries, miss } = attempt;
  return {
    body,
    headers: {
      "content-type": kind === "events_api" ? "application/json" : "application/x-www-form-urlencoded",
      "user-agent": "Slackbot 1.0 (+https://api.slack.com/robots)",
      "x-slack-request-timestamp": stamp,
      "x-slack-signature": `v0=${signature}`,
      ...(miss && { "x-slack-retry-num": String(retries), "x-slack-retry-reason": REASONS[miss.why] }),
    },
  };
}

export function eventsFor({ events: subscriptions = USUAL }: { events?: readonly string[] }): Events {
  return {
    deadlineMs: DEADLINE_MS,
    raised(tx, subscribed) {
      const wanted = (subscribed ? happenings(tx) : []).flatMap((all) => [
        ...new Set(subscriptions.flatMap((subscription) => all.filter((event) => fits(subscription, event)))),
      ]);
      return wanted.map((event) => {
        const id = newId(tx);
        // The context is opaque. Its slash makes every body one that does not survive being written again.
        const body = {
          token: "faultgate-dummy",
          ...callbackOf(tx, event, id),
          event_context: `4-${tx.chance.hex(12)}/0`,
        };
        return {
          name: String(
            event.subtype === "message_changed" || event.subtype === "message_deleted"
              ? event.subtype
              : event.type,
          ),
          id,
          body,
        };
      });
    },
    asWritten,
    webhookRequest: posting,
    retryAfterMs: (event, retries, _miss, headers) =>
      kindOf(event) === "events_api" && headers?.["x-slack-no-retry"] !== "1"
        ? RETRIES_MS[retries]
        : undefined,
    writeIn: (event, body) =>
      kindOf(event) === "slash_commands" ? acknowledgementOf(event.body as Fields, body) : undefined,
    socket: {
      openedBy: openConnection.id,
      isAt: (path) => path === LINK_PATH,
      admit: admitByTicket,
      hello: (links) => ({
        type: "hello",
        num_connections: links,
        connection_info: { app_id: APP.id },
        debug_info: { host: "faultgate", approximate_connection_time: 18_060 },
      }),
      envelope(event, { retries, miss }, id) {
        const type = kindOf(event);
        const retry = type === "events_api" && {
          retry_attempt: retries,
          retry_reason: miss ? "timeout" : "",
        };
        return {
          envelope_id: id,
          type,
          payload: event.body,
          accepts_response_payload: type === "slash_commands",
          ...retry,
        };
      },
      acknowledgementIn: ({ envelope_id, payload }) => ({ id: envelope_id, body: payload }),
    },
  };
}

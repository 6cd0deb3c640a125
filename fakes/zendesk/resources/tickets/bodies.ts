// The ticket in a request's body is turned here into an operation's input.
import { isRecord } from "../../../../rules/match/values.ts";
import { unsupported } from "../../../../world/failure.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { RouteRequest } from "../../wire/route-request.ts";
import { createFields, updateFields } from "./fields.ts";
import { statusWithId } from "./format.ts";

const NOT_MODELLED = ["voice_comment", "sharing_agreement_ids", "attribute_value_ids"];

function normalize({ fields, ...sent }: Fields): Fields {
  if (sent.custom_status_id && !statusWithId(sent.custom_status_id))
    throw unsupported("Zendesk's custom ticket statuses");
  if (isRecord(sent.via) && typeof sent.via.channel === "number")
    throw unsupported("a numbered channel in Zendesk's via");
  // `fields` is the older name of `custom_fields`.
  return { ...sent, custom_fields: sent.custom_fields ?? fields };
}

export function parseNewTicket(request: RouteRequest, ticket: Fields): Fields {
  const { description, ...sent } = normalize(ticket);
  return request.permit({ ...sent, comment: sent.comment ?? description }, createFields, NOT_MODELLED);
}

/** As recorded, `description` is dropped here like any other key that cannot be written. */
export function parseTicketUpdate(request: RouteRequest, ticket: Fields): Fields {
  const { additional_tags, ...sent } = normalize(ticket);
  return request.permit({ ...sent, add_tags: additional_tags }, updateFields, NOT_MODELLED);
}

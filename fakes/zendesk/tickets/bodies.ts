// A ticket as a request's body spells it, turned into an operation's fields.
import { isRecord } from "../../../rules/match/values.ts";
import { unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Exchange } from "../wire/exchange.ts";
import { createFields, updateFields } from "./fields.ts";
import { statusWithId } from "./shapes.ts";

const NOT_MODELLED = ["voice_comment", "sharing_agreement_ids", "attribute_value_ids"];

function normalized({ fields, ...sent }: Fields): Fields {
  if (sent.custom_status_id && !statusWithId(sent.custom_status_id))
    throw unsupported("Zendesk's custom ticket statuses");
  if (isRecord(sent.via) && typeof sent.via.channel === "number")
    throw unsupported("a numbered channel in Zendesk's via");
  // `fields` is the older name.
  return { ...sent, custom_fields: sent.custom_fields ?? fields };
}

export function newTicketIn(exchange: Exchange, ticket: Fields): Fields {
  const { description, ...sent } = normalized(ticket);
  return exchange.known({ ...sent, comment: sent.comment ?? description }, createFields, NOT_MODELLED);
}

/** As recorded, `description` is dropped here like any other key that cannot be written. */
export function updateIn(exchange: Exchange, ticket: Fields): Fields {
  const { additional_tags, ...sent } = normalized(ticket);
  return exchange.known({ ...sent, add_tags: additional_tags }, updateFields, NOT_MODELLED);
}

// Applying a macro only shows what it would do. The caller then sends that as an update.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineOperation } from "../../contract/operation.ts";
import { getOperation } from "../lookups.ts";
import { actorId, groupsOf } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { type Row, type Site, shown } from "../rows.ts";
import { textOf } from "../tickets/comments.ts";
import { withCustomValues } from "../tickets/custom-fields.ts";
import { filledIn } from "../tickets/placeholders.ts";
import { blankTicket } from "../tickets/rules.ts";
import { escapeHtml, showTicket } from "../tickets/shapes.ts";
import { type Ticket, ticketName, tickets } from "../tickets/tables.ts";
import { TITLED_DEFAULTS, titledList } from "../titled.ts";
import { distinct, type Id, id, tags } from "../values.ts";
import { found } from "../wire/errors.ts";
import { oneReply, paged, pageReply, pagingOf } from "../wire/pages.ts";
import { ok, route } from "../wire/route.ts";
import { type Macro, macros } from "./table.ts";

type Action = Macro["actions"][number];

function chosenId(tx: Tx, value: Action["value"], actor: Id): Id | null {
  if (value === "current_user") return actor;
  if (value === "current_groups") return groupsOf(tx, tx.get(users, actor))[0]?.id ?? null;
  return value === "" ? null : id.parse(String(value));
}

/** The fields that one action sets. */
function changesBy(tx: Tx, ticket: Ticket, { field, value }: Action, actor: Id): Fields {
  if (field.startsWith("comment_")) return {};
  if (field.endsWith("_id") && !field.startsWith("custom_")) return { [field]: chosenId(tx, value, actor) };
  if (field === "set_tags") return { tags: tags.parse(value) };
  if (field === "current_tags") return { tags: distinct([...ticket.tags, ...tags.parse(value)]) };
  if (field === "remove_tags") return { tags: ticket.tags.filter((tag) => !tags.parse(value).includes(tag)) };
  if (!field.startsWith("custom_fields_")) return { [field]: value };
  const next = withCustomValues(tx, ticket, [{ id: id.parse(field.slice("custom_fields_".length)), value }]);
  return { custom_fields: next.custom_fields, ...(next.tags === ticket.tags ? {} : { tags: next.tags }) };
}

function commentBy({ actions }: Macro, fill: (text: string, isHtml: boolean) => string): Fields | undefined {
  // A comment's value may be a pair, of which the first names a channel.
  const given = (name: string): string | undefined =>
    [actions.find(({ field }) => field === name)?.value].flat().at(-1);
  const [plain, html] = [given("comment_value"), given("comment_value_html")];
  if (!plain && !html) return undefined;
  const markup = html && fill(html, true);
  const body = markup ? textOf({ html_body: markup }) : fill(plain ?? "", false);
  // No `html_body` beside plain text: it would win over the caller's edits to `body` when this is sent back.
  return {
    body,
    ...(markup ? { html_body: markup } : {}),
    public: given("comment_mode_is_public") !== "false",
  };
}

const apply = defineOperation({
  id: "zendesk.macro.apply",
  writes: false,
  target: ["macro_id"],
  source: "specification",
  unverified: ["Placeholders are filled in only when a ticket is named", "The fields of `comment`"],
  input: z.object({ macro_id: id, ticket_id: id.optional() }),
  run(tx, { macro_id, ticket_id }) {
    const macro = found(tx.get(macros, macro_id));
    const actor = actorId(tx);
    const ticket = ticket_id === undefined ? undefined : found(tx.get(tickets, ticket_id));
    if (ticket) tx.noteRead(ticketName(ticket.id));
    const base = ticket ?? blankTicket(tx, 0, actor);
    const changes: Fields = {};
    for (const action of macro.actions)
      Object.assign(changes, changesBy(tx, { ...base, ...changes }, action, actor));
    const next = ticket && { ...ticket, ...changes };
    const comment = commentBy(macro, (text, isHtml) =>
      next ? filledIn(tx, text, next, actor, isHtml ? escapeHtml : undefined) : text,
    );
    return { ticket: next, changes, comment };
  },
});

const DOUBTS = { source: "specification", unverified: ["Every macro is open to every agent"] } as const;
const list = titledList("macro", macros, DOUBTS);

function showMacro(macro: Macro, site: Site): Row {
  return shown(site, "macros", { ...TITLED_DEFAULTS, raw_title: macro.title }, macro);
}

const reply = pageReply("macros", showMacro);

export const macroRoutes = [
  route("GET /macros", list, { input: paged("active"), reply }),
  route("GET /macros/active", list, {
    input: (exchange) => ({ ...pagingOf(exchange), active: true }),
    reply,
  }),
  route("GET /macros/search", list, { input: paged("active", "query"), reply }),
  route("GET /macros/:macro_id", getOperation("macro", macros, DOUBTS), {
    reply: oneReply("macro", showMacro),
  }),
  route(["GET /macros/:macro_id/apply", "GET /tickets/:ticket_id/macros/:macro_id/apply"], apply, {
    reply: ({ ticket, changes, comment }, exchange) =>
      ok({ result: { ticket: { ...(ticket ? showTicket(ticket, exchange) : changes), comment } } }),
  }),
];

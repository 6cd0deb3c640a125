// An agent registers webhooks through these operations, and events/index.ts sends to them.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { first } from "../../../world/state/table.ts";
import { WEBHOOK_TYPES } from "../events/payloads.ts";
import { WEBHOOK_SECRET } from "../wire/auth.ts";
import { badArgument, inputError } from "../wire/errors.ts";
import { actorId } from "./data/lookups.ts";
import * as t from "./data/tables.ts";
import type { Execution } from "./root-fields/binding.ts";
import { mutation } from "./root-fields/mutation.ts";
import { readFields } from "./root-fields/query.ts";
import { link, value } from "./writes/columns.ts";
import { defineCreate, defineDelete, defineUpdate } from "./writes/operations.ts";
import { text } from "./writes/schemas.ts";
import { Writer } from "./writes/writer.ts";

const RESOURCE_TYPES =
  "Attachment AuditEntry Comment Customer CustomerNeed Cycle Document Initiative InitiativeUpdate Issue IssueLabel IssueSLA Project ProjectLabel ProjectUpdate Reaction Release ReleaseNote User";
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

const writer = new Writer({
  records: t.webhooks,
  columns: {
    url: value(z.url().max(1000)),
    resource_types: value(z.array(z.enum(RESOURCE_TYPES.split(" "))).min(1)),
    team: link(t.teams),
    all_public_teams: value(z.boolean()),
    label: value(text.max(64).nullable()),
    enabled: value(z.boolean()),
    /** The name under which the agent's own signing secret is concealed. */
    secret_name: value(text.nullable()),
  },
  identity: ["url"],
  internal: true,
  defaults: (tx) => ({ enabled: true, allPublicTeams: false, creatorId: actorId(tx) }),
  finalize(tx, webhook) {
    const { id, url, allPublicTeams } = webhook;
    const teamId = allPublicTeams ? null : webhook.teamId;
    if (!allPublicTeams && !teamId)
      throw badArgument("teamId", "teamId is required unless allPublicTeams is true");
    const { protocol, hostname } = new URL(String(url));
    // An agent under test has no public address to give.
    if (LOOPBACK.includes(hostname)) tx.warn("a Linear webhook has a local address, which Linear refuses");
    else if (protocol !== "https:") throw badArgument("url", "url must be a public HTTPS address");
    const sameUrl = t.webhooks.within(tx, "url", String(url))("createdAt", {});
    if (first(sameUrl, (other) => other.id !== id && other.teamId === teamId))
      throw inputError("url not unique", "A webhook with this URL already exists for the same teams.");
    for (const type of webhook.resourceTypes as string[])
      if (!WEBHOOK_TYPES.some((records) => records.type === type))
        tx.warn(`a Linear webhook asked for ${type}, which the fake never sends`);
    return { ...webhook, teamId };
  },
});

/** A call's input goes into the journal, where no secret may be. */
function prepare({ secret, ...given }: Fields, { context }: Execution): Fields {
  if (!secret) return given;
  const name = secret === WEBHOOK_SECRET ? null : context.secrets.conceal(String(secret));
  return { ...given, secret_name: name };
}

const unverified = [
  "Without a secret of its own, it has LINEAR_WEBHOOK_SECRET.",
  "A loopback address is accepted, with a warning.",
];
const create = defineCreate(writer, ["url", "resource_types"], { unverified });
const update = defineUpdate(writer, ["team", "all_public_teams"], { unverified });

export const webhookFields = [
  ...readFields(t.webhooks, "webhook", "webhooks"),
  mutation("webhookCreate", create, t.webhooks, { prepare }),
  mutation("webhookUpdate", update, t.webhooks, { prepare }),
  mutation("webhookDelete", defineDelete(writer), t.webhooks),
];

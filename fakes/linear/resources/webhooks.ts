// The webhooks that an agent registers. events/ sends to them.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { first } from "../../../world/state/table.ts";
import { WEBHOOK_SECRET } from "../credentials.ts";
import { actorId } from "../data/lookups.ts";
import * as t from "../data/tables.ts";
import { badArgument, inputError } from "../errors.ts";
import { ANNOUNCED } from "../events/payloads.ts";
import type { Context } from "../graphql/binding.ts";
import { mutation } from "../graphql/mutation.ts";
import { readFields } from "../graphql/query.ts";
import { link, text, value } from "../writes/columns.ts";
import { creating, deleting, updating } from "../writes/operations.ts";
import { Writer } from "../writes/writer.ts";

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
    /** Names the agent's own signing secret. */
    secret_name: value(text.nullable()),
  },
  identity: ["url"],
  internal: true,
  blank: (tx) => ({ enabled: true, allPublicTeams: false, creatorId: actorId(tx) }),
  settle(tx, webhook) {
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
      if (!ANNOUNCED.some((records) => records.type === type))
        tx.warn(`a Linear webhook asked for ${type}, which the fake never sends`);
    return { ...webhook, teamId };
  },
});

/** A call's input goes into the journal, where no secret may be. */
function prepare({ secret, ...given }: Fields, { door }: Context): Fields {
  if (!secret) return given;
  return { ...given, secret_name: secret === WEBHOOK_SECRET ? null : door.secrets.conceal(String(secret)) };
}

const unverified = [
  "Without a secret of its own, it has LINEAR_WEBHOOK_SECRET.",
  "A loopback address is accepted, with a warning.",
];

export const webhookFields = [
  ...readFields(t.webhooks, "webhook", "webhooks"),
  mutation("webhookCreate", creating(writer, ["url", "resource_types"], { unverified }), t.webhooks, {
    prepare,
  }),
  mutation("webhookUpdate", updating(writer, ["team", "all_public_teams"], { unverified }), t.webhooks, {
    prepare,
  }),
  mutation("webhookDelete", deleting(writer), t.webhooks),
];

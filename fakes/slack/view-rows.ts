// How modals, home tabs and the triggers that open modals are stored.
import type { Fields } from "../../world/journal/entry.ts";
import type { Table } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { slackError } from "./arguments.ts";
import { APP, TEAM } from "./tables.ts";

/** Slack issues one when a user clicks or runs a command, and it opens one modal. */
export interface Trigger {
  id: string;
  user: string;
  /** Real time. A trigger has none unless Slack itself sends it, since nobody knows when the agent will get it. */
  expires_at?: number;
  used?: boolean;
}

export const triggers: Table<Trigger> = { name: "slack.triggers", key: (row) => row.id };

export interface View {
  id: string;
  position: number;
  type: "modal" | "home";
  user: string;
  hash: string;
  /** 1 for a modal that was opened, and one more for each pushed on top. */
  depth: number;
  root_view_id: string;
  previous_view_id: string | null;
  /** As it is read back. */
  body: Fields;
}

export const views: Table<View, "user" | "external"> = {
  name: "slack.views",
  key: (row) => row.id,
  indexes: {
    user: (row) => [row.user, row.type, row.position],
    external: ({ body }) => (body.external_id ? [String(body.external_id)] : undefined),
  },
};

/** Spends a trigger, and gives the user whose it is. */
export function exchange(tx: Tx, id: string): string {
  const trigger = tx.get(triggers, id);
  if (!trigger) {
    tx.warn("Slack refused a trigger_id that it never issued; seed.slack.triggers lists the valid ones");
    throw slackError("invalid_trigger_id");
  }
  if (trigger.used) throw slackError("exchanged_trigger_id");
  if (trigger.expires_at !== undefined && tx.wall > trigger.expires_at)
    throw slackError("expired_trigger_id");
  return tx.put(triggers, { ...trigger, used: true }).user;
}

export function showView({ id, hash, root_view_id, previous_view_id, body }: View): Fields {
  return {
    id,
    team_id: TEAM.id,
    ...{ close: null, submit: null, private_metadata: "", callback_id: "", external_id: "" },
    ...{ clear_on_close: false, notify_on_close: false },
    ...body,
    state: { values: {} },
    ...{ hash, root_view_id, previous_view_id },
    app_id: APP.id,
    bot_id: APP.botId,
  };
}

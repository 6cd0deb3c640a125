// An app asks for an address at which to open a Socket Mode connection. Each address works once.
import type { Table } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineMethod } from "./method.ts";
import { APP } from "./tables.ts";

export const SOCKET_HOST = "wss://wss-primary.slack.com";
export const LINK_PATH = "/link/";

const tickets: Table<{ id: string }> = { name: "socket_tickets", key: (row) => row.id };

export const openConnection = defineMethod("apps.connections.open", {
  token: "app",
  source: "recording",
  unverified: [
    "An address does not expire, there is no limit of ten links, and Slack never asks for a refresh.",
  ],
  input: {},
  run(tx) {
    const { id } = tx.put(tickets, { id: tx.chance.hex(32) });
    return { url: `${SOCKET_HOST}${LINK_PATH}?ticket=${id}&app_id=${APP.id}` };
  },
});

export function redeemTicket(tx: Tx, query: URLSearchParams): boolean {
  const ticket = tx.get(tickets, query.get("ticket") ?? "");
  if (ticket) tx.delete(tickets, ticket.id);
  else tx.warn("Slack refused a Socket Mode link: each needs a new address from apps.connections.open");
  return ticket !== undefined;
}

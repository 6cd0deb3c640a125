import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { EventSocket } from "../../fakes/contract/events.ts";
import { subscribers } from "../../world/outbox.ts";
import type { Transaction } from "../../world/transaction.ts";
import { currentTurn } from "../../world/turns.ts";
import type { Connection } from "../listener/connection.ts";
import { MAX_ANSWER_BYTES } from "./result.ts";
import { Link } from "./socket.ts";

/** Stands for a caller that the gateway cannot name. */
const UNNAMED = "";

/** From now on the agent's events come by socket, even while it has none open. */
export function subscribeBySocket(tx: Transaction, service: string, agent: string): void {
  const subscriber = { service, agent, group: agent };
  const known = tx.get(subscribers, subscribers.key(subscriber));
  if (known && known.url === undefined) return;
  tx.put(subscribers, subscriber);
  tx.record({ type: "subscribed", agent: agent || undefined });
  if (!known && currentTurn(tx) !== undefined && tx.count(subscribers) === 1) {
    const message = `the agent opened its ${service} socket only after a turn had been played, and missed that turn. Say when it is "ready".`;
    tx.notice({ kind: "warning", excuses: true, message });
  }
}

export async function acceptLink(
  { site, caller }: Connection,
  request: IncomingMessage,
  { service, protocol, query }: { service: string; protocol: EventSocket; query: URLSearchParams },
): Promise<void> {
  const { WebSocketServer } = await import("ws");
  const socket = request.socket as Socket;
  const agent = caller.agent ?? UNNAMED;
  const isAdmitted = await site.world.journal.transact("agent", (tx) => {
    tx.record({ type: "notice", ...caller });
    const admitted = protocol.admit(tx, query);
    if (admitted) subscribeBySocket(tx, service, agent);
    return admitted;
  });
  if (!isAdmitted) return void socket.end("HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n");
  new WebSocketServer({ noServer: true, autoPong: false, maxPayload: MAX_ANSWER_BYTES }).handleUpgrade(
    request,
    socket,
    Buffer.alloc(0),
    (opened) => {
      const link = new Link(service, agent, opened, protocol, (error) => site.world.noteOutage(error));
      opened.once("close", () => site.courier.links.delete(link));
      opened.send(JSON.stringify(protocol.hello(site.courier.links.size + 1)));
      site.courier.adopt(link);
    },
  );
}

import type { Socket } from "node:dgram";
import { plainHost } from "../../../gateway/net/hosts.ts";

/** The sandbox's DNS. Every name gets a loopback address of its own, so a connection says which name it meant. */
export class SandboxDns {
  private readonly names = new Map<string, string>();
  private readonly addresses = new Map<string, string>();
  private readonly dialled = new Set<string>();

  serve(socket: Socket): void {
    socket.on("error", () => {});
    socket.on("message", async (query, { port, address }) => {
      const { decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } = await import("dns-packet");
      try {
        const { id, questions = [] } = decode(query);
        const answers = questions.flatMap(({ type, name }) =>
          type === "A" ? [{ type, name, ttl: 3600, data: this.addressOf(name) }] : [],
        );
        socket.send(
          encode({
            id,
            type: "response",
            flags: RECURSION_DESIRED | RECURSION_AVAILABLE,
            questions,
            answers,
          }),
          port,
          address,
        );
      } catch {
        // The packet is not a DNS query, so nobody is waiting for an answer.
      }
    });
  }

  /** Gives the name that was looked up to reach this address. */
  nameAt(address = ""): string | undefined {
    const name = this.names.get(address.replace("::ffff:", ""));
    if (name !== undefined) this.dialled.add(name);
    return name;
  }

  /** The names that were looked up but never dialled on a port that leads anywhere. */
  get unreached(): string[] {
    return [...this.addresses.keys()].filter((name) => !this.dialled.has(name));
  }

  private addressOf(asked: string): string {
    const name = plainHost(asked);
    const serial = this.names.size + 1;
    const address = this.addresses.get(name) ?? `127.253.${(serial >> 8) & 255}.${serial & 255}`;
    this.addresses.set(name, address);
    this.names.set(address, name);
    return address;
  }
}

import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";

export class ListenError extends Error {}

function urlOf({ address, port }: AddressInfo): string {
  if (address === "0.0.0.0" || address === "::") return `http://127.0.0.1:${port}`;
  return `http://${address.includes(":") ? `[${address}]` : address}:${port}`;
}

/** Listening sockets and their connections, which all end together. */
export class Ports {
  readonly numbers = new Set<number>();
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();

  /** Opens a port, and gives the new port's URL. */
  async listen(host: string, port: number, accept: (raw: Socket) => void): Promise<string> {
    const server = createServer();
    try {
      await once(server.listen(port, host), "listening");
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      const why = code === "EADDRINUSE" ? "the port is taken; choose another with --port" : message;
      throw new ListenError(`cannot listen on ${host}:${port}: ${why}`);
    }
    this.adopt(server, accept);
    return urlOf(server.address() as AddressInfo);
  }

  /** Takes over a server that is already listening. */
  adopt(server: Server, accept: (raw: Socket) => void): void {
    this.servers.push(server);
    this.numbers.add((server.address() as AddressInfo).port);
    server.on("connection", (raw) => {
      raw.allowHalfOpen = true;
      this.sockets.add(raw.setNoDelay().on("error", () => {}));
      raw.once("close", () => this.sockets.delete(raw));
      accept(raw);
    });
  }

  async close(): Promise<void> {
    const closed = this.servers.splice(0).map((server) => once(server.close(), "close"));
    for (const socket of this.sockets) socket.destroy();
    await Promise.all(closed);
  }
}

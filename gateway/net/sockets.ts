import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";

export function resetSocket(socket: Socket): void {
  if (socket.destroyed) return;
  // A reset cannot follow a FIN that is being sent.
  if (socket.connecting || socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}

/** Passes on the bytes that `from` receives, and also the way in which it ends. */
export function pipeSocket(from: Socket, to: Socket): void {
  from.pipe(to);
  from.on("error", () => (to instanceof TLSSocket ? to.destroy() : resetSocket(to)));
  from.on("close", () => to.destroySoon());
  if (from.destroyed) to.destroy();
}

export function spliceSockets(a: Socket, b: Socket): void {
  pipeSocket(a, b);
  pipeSocket(b, a);
}

/** Node's code for a network error says more than its message, and undici's says less. */
export function describeNetworkError(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === undefined || code.startsWith("UND_ERR") ? message : code;
}

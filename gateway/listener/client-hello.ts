// Just enough of TLS to route a connection by the name that it asks for (RFC 8446 4.1.2, RFC 6066 3).
import type { Socket } from "node:net";

const HANDSHAKE = 0x16;
const RECORD_HEADER = 5;
const MAX_RECORD = 16_384;

export function isTls(opening: Buffer): boolean {
  return opening[0] === HANDSHAKE && (opening[1] ?? 3) === 3;
}

function isWhole(opening: Buffer): boolean {
  if (!isTls(opening)) return true;
  return (
    opening.length >= RECORD_HEADER &&
    opening.length >= RECORD_HEADER + Math.min(opening.readUInt16BE(3), MAX_RECORD)
  );
}

/** The client's first bytes (for TLS, the whole first record), left unread. Nothing if it closes first. */
export function peek(socket: Socket): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    let opening = Buffer.alloc(0);
    const finish = (result: Buffer | undefined): void => {
      socket.off("readable", read).off("end", giveUp).off("close", giveUp);
      if (result) socket.unshift(result);
      resolve(result);
    };
    const giveUp = (): void => finish(undefined);
    const read = (): void => {
      opening = Buffer.concat([opening, socket.read() ?? Buffer.alloc(0)]);
      if (opening.length > 0 && isWhole(opening)) finish(opening);
    };
    if (socket.destroyed || socket.readableEnded) return giveUp();
    socket.on("readable", read).on("end", giveUp).on("close", giveUp);
  });
}

/** Nothing if the hello names no server, or is malformed. */
export function serverNameIn(hello: Buffer): string | undefined {
  if (!isTls(hello)) return undefined;
  try {
    // The handshake's header, the version and the random bytes; then the session id, ciphers and compression.
    let at = RECORD_HEADER + 4 + 2 + 32;
    at += 1 + hello.readUInt8(at);
    at += 2 + hello.readUInt16BE(at);
    at += 1 + hello.readUInt8(at);
    const end = at + 2 + hello.readUInt16BE(at);
    for (at += 2; at < end; at += 4 + hello.readUInt16BE(at + 2)) {
      if (hello.readUInt16BE(at) !== 0) continue;
      const name = hello.toString("latin1", at + 9, at + 9 + hello.readUInt16BE(at + 7));
      return /^[\w.-]{1,253}$/.test(name) ? name : undefined;
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return undefined;
}

/** A fatal `access_denied` alert: the only way to say no before a handshake. */
export const ACCESS_DENIED = Buffer.from([0x15, 3, 3, 0, 2, 2, 49]);

// A TLS connection is routed by the server name in its ClientHello, before anything is decrypted.
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { plainHost } from "../net/hosts.ts";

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

/** Gives the client's first bytes, or its whole first TLS record, and leaves them unread. Gives nothing if it closes first. */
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

/** Gives nothing if the bytes are no ClientHello, or name no server. */
export async function serverNameIn(opening: Buffer): Promise<string | undefined> {
  if (!isTls(opening)) return undefined;
  const { getExtensionData, readTlsClientHello } = await import("read-tls-client-hello");
  const hello = await readTlsClientHello(Readable.from(opening, { objectMode: false })).catch(() => {});
  const name = hello && getExtensionData(hello, "server_name")?.serverName;
  return name && /^[\w.-]{1,253}$/.test(name) ? plainHost(name) : undefined;
}

/** A fatal `access_denied` alert is the only way to say no before a handshake. */
export const ACCESS_DENIED = Buffer.from([0x15, 3, 3, 0, 2, 2, 49]);

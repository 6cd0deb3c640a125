// A TLS connection is routed by the server name in its ClientHello, before anything is decrypted.
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { plainHost } from "../net/hosts.ts";

const HANDSHAKE = 0x16;
const RECORD_HEADER = 5;
const MESSAGE_HEADER = 4;
const MAX_RECORD = 16_384;

export function isTls(opening: Buffer): boolean {
  return opening[0] === HANDSHAKE && (opening[1] ?? 3) === 3;
}

/** Gives the first handshake message, which may span several records, once all of it has come. */
function firstMessage(opening: Buffer): Buffer | undefined {
  let message = Buffer.alloc(0);
  for (let start = 0; start + RECORD_HEADER <= opening.length; ) {
    const end = start + RECORD_HEADER + Math.min(opening.readUInt16BE(start + 3), MAX_RECORD);
    if (end > opening.length) return undefined;
    message = Buffer.concat([message, opening.subarray(start + RECORD_HEADER, end)]);
    const length = message.length < MESSAGE_HEADER ? MAX_RECORD : MESSAGE_HEADER + message.readUIntBE(1, 3);
    if (message.length >= Math.min(length, MAX_RECORD) || end > 2 * MAX_RECORD) return message;
    start = end;
  }
  return undefined;
}

/** Gives the client's first bytes, or its whole ClientHello, and leaves them unread. Gives nothing if it closes first. */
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
      if (opening.length > 0 && (!isTls(opening) || firstMessage(opening))) finish(opening);
    };
    if (socket.destroyed || socket.readableEnded) return giveUp();
    socket.on("readable", read).on("end", giveUp).on("close", giveUp);
  });
}

/** Gives nothing if the bytes are no ClientHello, or name no server. */
export async function serverNameIn(opening: Buffer): Promise<string | undefined> {
  const message = isTls(opening) && firstMessage(opening);
  if (!message) return undefined;
  // The parser reads one record only.
  const record = Buffer.concat([opening.subarray(0, RECORD_HEADER), message]);
  record.writeUInt16BE(message.length, 3);
  const { getExtensionData, readTlsClientHello } = await import("read-tls-client-hello");
  const hello = await readTlsClientHello(Readable.from(record, { objectMode: false })).catch(() => {});
  const name = hello && getExtensionData(hello, "server_name")?.serverName;
  return name && /^[\w.-]{1,253}$/.test(name) ? plainHost(name) : undefined;
}

/** A fatal `access_denied` alert is the only way to say no before a handshake. */
export const ACCESS_DENIED = Buffer.from([0x15, 3, 3, 0, 2, 2, 49]);

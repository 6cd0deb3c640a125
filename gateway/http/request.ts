// From a request on the wire to the one that a fake, an upstream or the control API is given.
import type { IncomingMessage, ServerResponse } from "node:http";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import type { Request } from "../../fakes/contract/http.ts";
import { blame, LimitError, pastLimit } from "../../world/failure.ts";
import { StoreError } from "../../world/stores/store.ts";
import { problem, send } from "../calls/respond.ts";
import type { Connection } from "../listener/connection.ts";
import type { Address } from "./destination.ts";

export const MAX_BODY_BYTES = 64 * 1024 * 1024;
const NO_BODY = Buffer.alloc(0);

function unreadable(statusCode: number, message: string): Error {
  return Object.assign(new Error(message), { statusCode });
}

function tooLarge(): LimitError {
  return pastLimit("the request's body is larger", `${MAX_BODY_BYTES / 2 ** 20} MB`);
}

export function readBody(incoming: IncomingMessage): Promise<Buffer> | Buffer {
  const { "content-length": announced, "transfer-encoding": chunked } = incoming.headers;
  if (announced === undefined && chunked === undefined) return NO_BODY;
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    // The rest is read and dropped, since the connection has to outlive a refusal to carry it.
    const refuse = (): void => reject(tooLarge());
    if (Number(announced) > MAX_BODY_BYTES) return refuse();
    incoming.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length <= MAX_BODY_BYTES) chunks.push(chunk);
      else if (chunks.splice(0).length > 0) refuse();
    });
    incoming.on("end", () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
    incoming.on("error", reject);
  });
}

function decoded(bytes: Buffer, encoding = "identity"): Buffer {
  const name = encoding.toLowerCase();
  if (name === "identity" || bytes.length === 0) return bytes;
  try {
    return (name === "br" ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength: MAX_BODY_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
    throw unreadable(400, `the body is not ${name}`);
  }
}

export function requestOf(
  { method = "GET", headers }: IncomingMessage,
  { origin, host, path, query }: Address,
  bytes: Buffer = NO_BODY,
): Request {
  const body = decoded(bytes, headers["content-encoding"]);
  return { method, origin, host, path, query, headers, body, receivedAt: Date.now() };
}

/** Answers a request that could not be read or served, and says so in the journal. */
export async function fail(
  { site, caller }: Connection,
  response: ServerResponse,
  error: Error & { statusCode?: number },
): Promise<void> {
  // A client that vanished mid-request is nobody's failure.
  if (response.req.errored && !(error instanceof StoreError)) return void response.destroy();
  let failure = problem(503, error.message);
  if (error instanceof StoreError) {
    site.world.noteOutage(error);
  } else if (error instanceof LimitError || error.statusCode === 413) {
    // The status is fastify's, which reads the bodies of the gateway's own endpoints.
    const { message } = error instanceof LimitError ? error : tooLarge();
    failure = problem(413, message);
    await site.notice("incomplete", message, caller);
  } else {
    const status = error.statusCode ?? 500;
    const message = status < 500 ? `faultgate could not read a request: ${error.message}` : blame(error);
    failure = problem(status, message);
    await site.notice(status < 500 ? "warning" : "incomplete", message, caller);
  }
  if (response.headersSent) response.destroy();
  else send(response, failure);
}

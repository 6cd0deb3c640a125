// A server builds links from the Host that it was sent, its own. An agent that follows one goes round the gateway.
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { nameOf, notify, type UpstreamCall } from "./call.ts";
import { HOP_BY_HOP } from "./request.ts";

/** The answer's headers for the client, with links to the server turned into links to the intercepted host. */
export function headersFor({ base, request }: UpstreamCall, answer: IncomingMessage): OutgoingHttpHeaders {
  const own = base.href.replace(/\/$/, "").replace(/[^\w]/g, "\\$&");
  const link = new RegExp(`${own}(?=[/?#>]|$)`, "g");
  return Object.fromEntries(
    Object.entries(answer.headers)
      .filter(([name]) => !HOP_BY_HOP.includes(name))
      .map(([name, value]) => [
        name,
        typeof value === "string" ? value.replace(link, request.origin) : value,
      ]),
  );
}

/** Passes a body on unchanged, since it may be signed or measured, and warns if a link to the server is left. */
export async function* watchedForLinks(
  errand: UpstreamCall,
  headers: OutgoingHttpHeaders,
  chunks: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  const { base, request } = errand;
  // One slash, because JSON may escape each.
  const address = `/${base.host}`;
  const message = `${nameOf(errand)} gave a link to its own address, where calls are not journaled or checked. Have it build links from X-Forwarded-Host and X-Forwarded-Proto.`;
  let isWatching = base.hostname !== request.host;
  let tail = "";
  const look = async (text: string): Promise<void> => {
    isWatching = !(tail + text).includes(address);
    tail = (tail + text).slice(-address.length);
    if (!isWatching) await notify(errand, { kind: "warning", message });
  };
  if (isWatching) await look(JSON.stringify(headers));
  for await (const chunk of chunks) {
    if (isWatching) await look(chunk.toString("latin1"));
    yield chunk;
  }
}

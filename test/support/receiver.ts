import http from "node:http";
import { text } from "node:stream/consumers";
import { serve } from "./servers.ts";

/** Receives webhooks until the test ends. `answer` gives the status, or a status and headers, and may take its time. */
export async function receiver(answer = (_delivery, _count) => 200) {
  const received = [];
  const server = http.createServer(async (incoming, response) => {
    const delivery = { path: incoming.url, headers: incoming.headers, raw: await text(incoming) };
    if (delivery.headers["content-type"]?.includes("json")) delivery.body = JSON.parse(delivery.raw);
    received.push(delivery);
    const [status, headers, body] = [await answer(delivery, received.length)].flat();
    response.writeHead(status ?? 200, headers).end(body);
  });
  return { received, url: `http://127.0.0.1:${await serve(server)}` };
}

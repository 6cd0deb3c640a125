// Each agent of this pack receives its webhooks through this HTTP server.
import { timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const routes = new Map();

const server = createServer(async (request, response) => {
  const raw = await buffer(request);
  const answer = (status = 200) => response.headersSent || response.writeHead(status).end();
  const handle = routes.get(request.url);
  if (!handle) return answer(404);
  try {
    await handle({ raw, headers: request.headers, body: JSON.parse(raw), answer });
    answer();
  } catch (error) {
    console.error(error);
    answer(500);
  }
});

/** A delivery is acknowledged when `handle` returns, unless it has called `answer` before. */
export function receive(path, handle) {
  if (routes.size === 0) server.listen(process.env.PORT, "localhost");
  routes.set(path, handle);
}

export function isSame(expected, given = "") {
  const [a, b] = [Buffer.from(expected), Buffer.from(given)];
  return a.length === b.length && timingSafeEqual(a, b);
}

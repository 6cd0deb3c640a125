import { once } from "node:events";
import http from "node:http";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

/** Listens on a free loopback port until the test ends. */
export async function serve(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}

export { freePort } from "./ports.mjs";

/** Starts a stand-in for a company's proxy, for faultgate to inherit. Whatever host it is asked for, it connects to `port`. */
export async function outerProxy(port) {
  const asked = [];
  const server = http.createServer((request, response) => {
    asked.push({ target: request.url, authorization: request.headers["proxy-authorization"] });
    response.end("from the outer proxy");
  });
  server.on("connect", (request, client) => {
    asked.push({ target: request.url, authorization: request.headers["proxy-authorization"] });
    const upstream = connect(port, "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(upstream).pipe(client);
    });
    upstream.on("error", () => client.destroy());
    client.on("close", () => upstream.destroy());
  });
  return { url: `http://127.0.0.1:${await serve(server)}`, asked };
}

/** Asks a gateway for a tunnel. */
export async function connectThrough(url, target, headers = {}) {
  const request = http.request(url, { method: "CONNECT", path: target, headers, agent: false }).end();
  const [response, socket, head] = await once(request, "connect");
  socket.on("error", () => {}).unshift(head);
  onTestFinished(() => void socket.destroy());
  return { status: response.statusCode, reason: response.statusMessage, socket };
}

/** Sends a request with any target and Host, which fetch would not allow. */
export async function rawRequest(url, options, body) {
  const [response] = await once(http.request(url, { agent: false, ...options }).end(body), "response");
  return { status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() };
}

export function basic(user, password) {
  return { "proxy-authorization": `Basic ${btoa(`${user}:${password}`)}` };
}

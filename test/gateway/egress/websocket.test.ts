import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { gatewayFor } from "../../support/library.ts";
import { serve } from "../../support/servers.ts";

/** Sends the handshake to the gateway as a plain proxy request, with no CONNECT. */
function openThrough(gateway, url) {
  return new WebSocket(url, {
    createConnection: () => connect(new URL(gateway).port, "127.0.0.1"),
    finishRequest: (request) => Object.assign(request, { path: url.replace("ws", "http") }).end(),
  });
}

test("a WebSocket in the clear is passed on to a host that is allowed", async () => {
  const server = createServer();
  new WebSocketServer({ server, path: "/live" }).on("connection", (socket) =>
    socket.on("message", (data) => socket.send(`echo ${data}`)),
  );
  const { urls } = await gatewayFor({});
  const socket = openThrough(urls.base, `ws://127.0.0.1:${await serve(server)}/live`);
  await once(socket, "open");
  socket.send("hello");
  expect(String((await once(socket, "message"))[0])).toBe("echo hello");
  socket.close();
});

test("a WebSocket in the clear is refused for any other host", async () => {
  const { urls, control } = await gatewayFor({});
  const [error] = await once(openThrough(urls.base, "ws://chat.example/live"), "error");
  expect(error.message).toContain("403");
  expect((await control("report")).warnings).toEqual([expect.stringContaining("refused chat.example")]);
});

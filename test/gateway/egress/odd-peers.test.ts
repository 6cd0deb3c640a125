// These servers and clients are unusual, but within their protocols, so none may change a verdict.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Duplex } from "node:stream";
import tls from "node:tls";
import { expect, test } from "vitest";
import { gatewayFor } from "../../support/library.ts";
import { SEED } from "../../support/play.ts";
import { send } from "../../support/send.ts";
import { connectThrough, rawRequest, serve } from "../../support/servers.ts";
import { gatewayInFrontOf, HOST } from "../upstream/support.ts";

const OK = "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok";
const CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n";

/** Answers each connection with these pieces, one packet each. */
async function rawServer(...pieces) {
  const server = createServer((socket) =>
    socket.once("data", async () => {
      for (const piece of pieces) await new Promise((done) => socket.write(piece, () => setTimeout(done, 5)));
      socket.end();
    }),
  );
  return `http://127.0.0.1:${await serve(server)}`;
}

test.each([
  ["a 100 that nobody asked for", [CONTINUE + OK], 200, "ok"],
  ["a 100 in a packet of its own", [CONTINUE, OK], 200, "ok"],
  ["a 304 with a length", ["HTTP/1.1 304 Not Modified\r\ncontent-length: 50\r\n\r\n"], 304, ""],
])("an upstream may answer with %s", async (_case, pieces, status, text) => {
  const { urls, control } = await gatewayInFrontOf(await rawServer(...pieces));
  const request = { method: "POST", path: `http://${HOST}/refunds`, headers: { host: HOST } };
  expect(await rawRequest(urls.base, request, "{}")).toEqual({ status, text });
  expect((await control("assert", { assert: [{ calls: "*", count: 0 }] })).verdict).toBe("failed");
});

async function webhookOutcomes(reply, fields = {}) {
  const { urls } = await gatewayFor({ seed: SEED });
  const webhook = {
    name: "w",
    endpoint: await rawServer(reply),
    http_method: "POST",
    request_format: "json",
    status: "active",
    subscriptions: ["zen:event-type:ticket.created"],
    ...fields,
  };
  await send("POST", `${urls.zendesk}/api/v2/webhooks`, { webhook });
  await send("POST", `${urls.zendesk}/api/v2/tickets`, { ticket: { subject: "a", comment: { body: "b" } } });
  return async () => {
    const lines = (await (await fetch(`${urls.base}/_faultgate/journal`)).text()).trim().split("\n");
    return lines.flatMap((line) => JSON.parse(line).outcome?.sent.acknowledged ?? []);
  };
}

test.each([
  ["a 100 first", CONTINUE + OK, {}],
  ["a 204 with a length", "HTTP/1.1 204 No Content\r\ncontent-length: 4\r\n\r\n", {}],
  ["a header about the connection", OK, { custom_headers: { "Keep-Alive": "timeout=5" } }],
])("a webhook with %s is acknowledged at the first attempt", async (_case, reply, fields) => {
  await expect.poll(await webhookOutcomes(reply, fields)).toEqual([true]);
});

test("a webhook is sent again when Retry-After comes twice", async () => {
  const outcomes = await webhookOutcomes(
    "HTTP/1.1 429 Too Many Requests\r\nretry-after: 1\r\nretry-after: 1\r\ncontent-length: 0\r\n\r\n",
  );
  await expect.poll(async () => (await outcomes()).length, { timeout: 10_000 }).toBeGreaterThan(1);
});

test.each([3, 60, -40])("a TLS hello that is split into records at byte %i reaches the fake", async (at) => {
  const real = createServer((socket) => socket.once("data", () => socket.destroy()));
  const { urls } = await gatewayFor({});
  const { socket } = await connectThrough(urls.base, `127.0.0.1:${await serve(real)}`);
  const record = (part) => Buffer.concat([Buffer.of(0x16, 3, 1, part.length >> 8, part.length), part]);
  let isFirst = true;
  const wire = new Duplex({
    read() {},
    write(chunk, _encoding, done) {
      const hello = chunk.subarray(5);
      const split = () => Buffer.concat([record(hello.subarray(0, at)), record(hello.subarray(at))]);
      socket.write(isFirst ? split() : chunk, done);
      isFirst = false;
    },
  });
  socket.on("data", (chunk) => wire.push(chunk)).on("close", () => wire.push(null));
  const client = tls.connect({ socket: wire, servername: "slack.com", rejectUnauthorized: false });
  await once(client, "secureConnect");
  expect(client.getPeerCertificate().subjectaltname).toContain("slack.com");
  client.destroy();
});

test("a file's name need not be UTF-8, and a body may end with a bare line feed", async () => {
  const { urls } = await gatewayFor({ seed: SEED });
  const part = (disposition, content) =>
    `--b\r\ncontent-disposition: form-data; ${disposition}\r\n\r\n${content}\r\n`;
  const body = Buffer.concat([
    Buffer.from(part('name="channel"', "C1") + part('name="text"', "café")),
    Buffer.from(`${part('name="file"; filename="caf\xe9.txt"', "\xff")}--b--\n`, "latin1"),
  ]);
  const headers = { "content-type": "multipart/form-data; boundary=b", authorization: "Bearer xoxb-1" };
  const reply = await fetch(`${urls.slack}/chat.postMessage`, { method: "POST", headers, body });
  expect(await reply.json()).toMatchObject({ ok: true, message: { text: "café" } });
});

test("a WebSocket handshake that gets no answer is given up when its client goes", async () => {
  const silent = createServer((socket) => socket.resume());
  const host = `127.0.0.1:${await serve(silent)}`;
  const client = connect(new URL((await gatewayFor({})).urls.base).port, "127.0.0.1");
  client.write(
    `GET http://${host}/ HTTP/1.1\r\nhost: ${host}\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n`,
  );
  const [outgoing] = await once(silent, "connection");
  client.destroy();
  await expect.poll(() => outgoing.destroyed, { timeout: 5000 }).toBe(true);
});

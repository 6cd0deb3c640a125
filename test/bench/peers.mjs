// What faultgate is measured beside. Each answers a fixed body, and prints its port when it is listening.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [name, keyFile, certFile] = process.argv.slice(2);
const [key, cert] = [keyFile, certFile].map((file) => readFileSync(file, "utf8"));
const BODY = JSON.stringify({ ok: true, channel: "C1", ts: "1767225600.000100", message: { text: "Hello" } });
const HEADERS = {
  "content-type": "application/json",
  "content-length": String(BODY.length),
  connection: "keep-alive",
};

const PEERS = {
  /** The least that Node can do: CONNECT, TLS, and an answer once the body has been read. */
  async floor() {
    const [http, https, { once }] = await Promise.all(
      ["http", "https", "events"].map((one) => import(`node:${one}`)),
    );
    const inner = https.createServer({ key, cert }, (request, response) =>
      request.resume().on("end", () => response.writeHead(200, HEADERS).end(BODY)),
    );
    const outer = http.createServer().on("connect", (_request, socket) => {
      socket.setNoDelay().write("HTTP/1.1 200 OK\r\n\r\n");
      inner.emit("connection", socket);
    });
    await once(outer.listen(0, "127.0.0.1"), "listening");
    return outer.address().port;
  },

  async mockttp() {
    const { getLocal } = createRequire(new URL("../../.cache/peer/", import.meta.url))("mockttp");
    // It keeps no record of the traffic, which is its fastest setting.
    const server = getLocal({ https: { key, cert }, recordTraffic: false });
    await server.start();
    await server.forAnyRequest().always().thenReply(200, BODY, HEADERS);
    return server.port;
  },
};

console.log(JSON.stringify({ url: `http://127.0.0.1:${await PEERS[name]()}` }));

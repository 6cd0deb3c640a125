// A client with its own agent, its own roots and its own name lookup.
import { once } from "node:events";
import https from "node:https";
import { json } from "node:stream/consumers";
import { rootCertificates } from "node:tls";

const agent = new https.Agent({
  ca: rootCertificates[0],
  lookup: (_host, _options, done) => done(new Error("no DNS")),
});
const call = async (path) =>
  json((await once(https.get(`https://slack.com/api/${path}`, { agent }), "response"))[0]);
await call(`chat.postMessage?${new URLSearchParams({ channel: "C1", text: process.argv[2] })}`);
console.log((await call("conversations.history?channel=C1")).messages[0].text);

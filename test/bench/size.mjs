// What a call costs in a large world, against a small one. docs/services.md has the method and figures.
import { Client } from "undici";
import { startGateway } from "./processes.mjs";

const SIZES = [1000, 100_000];
const WARM_UP = 200;
const MEASURED = 500;
const WORST_RATIO = 2;

const graphql = (query) => ["POST", "/linear/graphql", { query }];
const ts = (n) => `${1_700_000_000 + n}.000100`;

/** Each call is given the number of a seeded item, and its reply must hold the text beside it. */
const SERVICES = {
  zendesk: {
    seed: (size) => ({ tickets: [{ repeat: size, id: "{{n}}", subject: "Item {{n}}" }] }),
    get: (n) => ["GET", `/zendesk/api/v2/tickets/${n}`],
    write: (n) => ["PUT", `/zendesk/api/v2/tickets/${n}`, { ticket: { comment: { body: "Item" } } }],
    "first page": () => ["GET", "/zendesk/api/v2/tickets?page[size]=50"],
  },
  slack: {
    seed: (size) => ({
      channels: [{ id: "C1", name: "support" }],
      messages: Array.from({ length: size }, (_unset, n) => ({ channel: "C1", text: "Item", ts: ts(n + 1) })),
    }),
    get: (n) => ["GET", `/slack/api/conversations.replies?channel=C1&ts=${ts(n)}`],
    "first page": () => ["GET", "/slack/api/conversations.history?channel=C1&limit=50"],
    write: () => ["POST", "/slack/api/chat.postMessage", { channel: "C1", text: "Item" }],
  },
  linear: {
    seed: (size) => ({ issues: [{ repeat: size, title: "Item {{n}}" }] }),
    get: (n) => graphql(`{ issue(id: "ENG-${n}") { title state { name } } }`),
    write: (n) =>
      graphql(
        `mutation { issueUpdate(id: "ENG-${n}", input: { title: "Item ${Math.random()}" }) { issue { title } } }`,
      ),
    "first page": () => graphql("{ issues(first: 50) { nodes { title state { name } } } }"),
  },
};

async function time(client, [method, path, body]) {
  const headers = { "content-type": "application/json; charset=utf-8" };
  const started = performance.now();
  const reply = await client.request({ method, path, headers, body: JSON.stringify(body) });
  const text = await reply.body.text();
  if (!text.includes("Item")) throw new Error(`${method} ${path} gave ${text}`);
  return performance.now() - started;
}

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

const rows = [];
for (const [service, { seed, ...calls }] of Object.entries(SERVICES)) {
  const worlds = [];
  for (const size of SIZES) {
    const started = performance.now();
    const { url, stop } = await startGateway({ [service]: seed(size) });
    worlds.push({ size, stop, client: new Client(url), startMs: performance.now() - started });
  }
  for (const [call, request] of Object.entries(calls)) {
    const times = worlds.map(() => []);
    // The two worlds take turns, so that a busy machine slows both alike.
    for (let round = 0; round < WARM_UP + MEASURED; round++)
      for (const [index, { client, size }] of worlds.entries())
        times[index].push(await time(client, request(1 + ((round * 7919) % size))));
    const [small, large] = times.map((all) => median(all.slice(WARM_UP)));
    const [ms, largeMs, ratio] = [small, large, large / small].map((value) => Number(value.toFixed(2)));
    rows.push({ service, call, "ms at 1,000": ms, "ms at 100,000": largeMs, ratio });
  }
  console.log(`${service}: the large world started in ${(worlds[1].startMs / 1000).toFixed(1)} s`);
  await Promise.all(worlds.map(({ client, stop }) => client.close().then(stop)));
}
console.table(rows);
const slow = rows.filter(({ ratio }) => ratio > WORST_RATIO);
for (const { service, call } of slow) console.error(`${service}'s ${call} slows down as the world grows`);
process.exit(slow.length > 0 ? 1 : 0);

// How long a write waits when several gateways share one world. docs/sharing.md has the method and figures.
import { writeLoad } from "../support/load.mjs";
import { startGateway, startRedis } from "./processes.mjs";

const redis = await startRedis();
const seed = { generic: { collections: { notes: [] } } };

const rows = [];
for (const count of [1, 4, 8]) {
  const flags = ["--redis", redis, "--world", `w${count}`];
  const gateways = await Promise.all(Array.from({ length: count }, () => startGateway(seed, ...flags)));
  const urls = gateways.map(({ url }) => url);
  await writeLoad(urls, { total: 500 * count });
  const started = performance.now();
  const results = await writeLoad(urls, { total: 10_000 });
  const seconds = (performance.now() - started) / 1000;
  const waits = results.map(({ ms }) => ms).sort((a, b) => a - b);
  const shares = urls.map((_url, index) => results.filter(({ gateway }) => gateway === index).length);
  rows.push({
    gateways: count,
    "writes a second": Math.round(results.filter(({ status }) => status === 201).length / seconds),
    "median ms": Math.round(waits[waits.length >> 1]),
    "worst ms": Math.round(waits.at(-1)),
    "fewest and most writes": `${Math.min(...shares)}, ${Math.max(...shares)}`,
  });
  await Promise.all(gateways.map(({ stop }) => stop()));
}
console.table(rows);
process.exit();

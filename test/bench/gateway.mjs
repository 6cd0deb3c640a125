// The gateway beside mockttp and a bare Node server. docs/speed.md has the method and figures.
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../../build/bundle.mjs";
import { at, dir, median, serverIn, startGateway, startRedis, startUntil } from "./processes.mjs";
import { post, read, slackLoad } from "./slack-load.mjs";
import { showTargets } from "./targets.mjs";

const ROUNDS = 9;
const STARTS = 9;
const CHANNELS = 500;

// Apart from the project, since nothing else needs it or its many dependencies.
execFileSync("npm", [
  "install",
  "--prefix",
  at(".cache/peer"),
  "--ignore-scripts",
  "--silent",
  "mockttp@4.7.0",
]);

// It makes Node read all of its roots at start, which is no part of what is measured.
delete process.env.NODE_EXTRA_CA_CERTS;
const { caCertificate } = await importSource("certs/x509.ts");
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const pems = [
  privateKey.export({ type: "pkcs8", format: "pem" }),
  caCertificate({ name: "bench", key: privateKey }, ["slack.com"]),
];
const files = pems.map((pem, index) => {
  writeFileSync(join(dir, `${index}.pem`), pem);
  return join(dir, `${index}.pem`);
});

const redis = await startRedis();
const seed = { slack: { channels: [{ id: "C1", name: "support" }] } };
const peer = async (name) =>
  serverIn(await startUntil("{", process.execPath, at("test/bench/peers.mjs"), name, ...files));
const SERVERS = {
  floor: () => peer("floor"),
  mockttp: () => peer("mockttp"),
  embedded: () => startGateway(seed),
  redis: (round) => startGateway(seed, "--redis", redis, "--world", `w${round}`),
};

/** The servers take turns, so that a slow spell of the machine hits them alike. */
async function medians(names, rounds, measure) {
  const taken = names.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, name] of names.entries()) {
      const started = performance.now();
      const server = await SERVERS[name](round);
      taken[index].push(await measure(server, started));
      await server.stop();
    }
  return Object.fromEntries(names.map((name, index) => [name, Math.round(median(taken[index]))]));
}

const startMs = await medians(["floor", "mockttp", "embedded"], STARTS, async ({ url }, started) => {
  await slackLoad(url, post, 1, 1);
  return performance.now() - started;
});
const rate = await medians(Object.keys(SERVERS), ROUNDS, async ({ url }) => {
  await slackLoad(url, post, 10_000);
  return slackLoad(url, post, 30_000);
});

const reader = await startGateway({
  slack: { channels: [{ repeat: CHANNELS, id: "C{{n}}", name: "room-{{n}}" }] },
});
const megabytes = [];
for (const reads of [100_000, 900_000]) {
  await slackLoad(reader.url, () => read(`C${1 + Math.floor(Math.random() * CHANNELS)}`), reads);
  megabytes.push(Math.round(execFileSync("ps", ["-o", "rss=", "-p", reader.pid]) / 1024));
}

console.table({ "writes a second": rate, "ms to the first answer": startMs });
console.log(`Memory after 100,000 and 1,000,000 reads: ${megabytes.join(" and ")} MB`);
showTargets([
  ["writes: embedded / mockttp", rate.embedded / rate.mockttp, { least: 1.5 }],
  ["writes: Redis / embedded", rate.redis / rate.embedded, { least: 0.5 }],
  ["start: up / mockttp", startMs.embedded / startMs.mockttp, { most: 0.5 }],
  ["memory: 1,000,000 / 100,000 reads", megabytes[1] / megabytes[0], { most: 1.5 }],
]);
process.exit();

import { createPrivateKey } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Authority } from "../../../certs/authority.ts";
import { leafCertificate } from "../../../certs/x509.ts";
import { faultgate, folder, SEES_RESETS, up } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { writeLoad } from "../../support/load.mjs";
import { hasRedis, startRedis } from "../../support/redis.ts";
import { send } from "../../support/send.ts";

const seed = { generic: { collections: { notes: [], refunds: [] } } };

async function share(count, faults = []) {
  const redis = await startRedis();
  const cwd = folder({
    "s.yaml": { seed, faults },
    "other.yaml": { seed: { generic: { collections: { notes: [{ id: 1 }] } } } },
  });
  const flags = ["--redis", redis.url, "--world", "w"];
  const gateways = await Promise.all(
    Array.from({ length: count }, () => up(["--scenario", "s.yaml", ...flags], { cwd })),
  );
  const cli = (...args) => faultgate([args[0], ...flags, ...args.slice(1)], { cwd });
  return { redis, cwd, flags, gateways, cli, urls: gateways.map(({ url }) => url) };
}

const numbers = (items) => items.map(({ n }) => n).sort((a, b) => a - b);
const notesAt = async (gateway) =>
  (await gateway.control("effects")).filter(({ kind }) => kind.includes("notes")).map(({ data }) => data);

describe.runIf(hasRedis)("gateways that share a world", () => {
  test("four of them take 10,000 concurrent writes, each exactly once", { timeout: 180_000 }, async () => {
    const { gateways, urls } = await share(4, [{ op: "generic.create", kind: "error", after: 5000 }]);
    const results = await writeLoad(urls, { total: 10_001 });
    const acknowledged = results.filter(({ status }) => status === 201);
    expect([acknowledged.length, results.filter(({ status }) => status === 500).length]).toEqual([10_000, 1]);
    const notes = await notesAt(gateways[0]);
    expect(new Map(notes.map(({ n, id }) => [n, id]))).toEqual(
      new Map(acknowledged.map(({ n, id }) => [n, id])),
    );
    expect([notes.length, new Set(notes.map(({ id }) => id)).size]).toEqual([10_000, 10_000]);
    const states = await Promise.all(
      gateways.map(async ({ control }) => JSON.stringify(await control("state"))),
    );
    expect(new Set(states).size).toBe(1);

    for (let round = 0; round < 100; round++) {
      const { body } = await send("POST", `${urls[round % 4]}/generic/refunds`, { round });
      expect((await send("GET", `${urls[(round + 1) % 4]}/generic/refunds/${body.id}`)).body).toEqual(body);
    }
  });

  test("of eight, none starves: each has writes in every quarter of the journal", {
    timeout: 180_000,
  }, async () => {
    const { gateways, urls } = await share(8);
    await writeLoad(urls, { total: 800 });
    await writeLoad(urls, { total: 3000 });
    const order = (await notesAt(gateways[0])).slice(800).map(({ gateway }) => gateway);
    expect(
      [0, 1, 2, 3].map((quarter) => new Set(order.slice(quarter * 750, (quarter + 1) * 750)).size),
    ).toEqual([8, 8, 8, 8]);
  });

  test("one that is killed mid-load loses no acknowledged write, and its late commit still lands", async () => {
    const { gateways, urls } = await share(2, [
      { kind: "late_commit", where: { collection: "refunds" }, delayMs: 1500 },
    ]);
    let late;
    const stop = (results) => {
      if (results.length >= 500)
        late ??= send("POST", `${urls[0]}/generic/refunds`, { late: true }).finally(() =>
          gateways[0].child.kill("SIGKILL"),
        );
      return false;
    };
    const acknowledged = (await writeLoad(urls, { total: 4000, stop })).filter(
      ({ status }) => status === 201,
    );
    expect([(await late).status, (await gateways[0].done).signal]).toEqual([504, "SIGKILL"]);
    const stored = numbers(await notesAt(gateways[1]));
    expect([new Set(stored).size, numbers(acknowledged).filter((n) => !stored.includes(n))]).toEqual([
      stored.length,
      [],
    ]);
    await eventually(async () =>
      expect(
        Object.values(await gateways[1].control("state?path=generic.collections.refunds")),
      ).toMatchObject([{ late: true }]),
    );
  });

  test("a hold gathers rivals from different gateways", async () => {
    const { urls, gateways } = await share(2, [{ kind: "hold", agents: 2, timeoutMs: "1h" }]);
    await Promise.all(urls.map((url) => send("POST", `${url}/generic/notes`, {})));
    expect((await gateways[0].control("calls")).map(({ fault }) => fault.detail)).toEqual([
      "held until its rivals came",
      "held until its rivals came",
    ]);
  });

  test("exec and the drill commands join it straight in Redis", async () => {
    const { cli, cwd, flags, gateways, urls } = await share(1);
    const post = [
      "node",
      "-e",
      "fetch('https://slack.com/api/chat.postMessage?channel=general&text=a').then((r) => console.log(r.status))",
    ];
    await send("POST", `${urls[0]}/generic/notes`, {});
    await faultgate(["fault", "add", ...flags, "--kind", "late_commit", "--agent", "ada"], { cwd });
    expect(await cli("exec", "--as", "ada", "--", ...post)).toMatchObject({
      code: 0,
      stdout: "504\n",
      stderr: expect.stringContaining("faultgate: 1 call, 1 effect"),
    });
    await cli("turn", "--channel", "general", "hello");
    expect(await gateways[0].control("state?path=slack.channels")).toMatchObject({
      C078EA54B74: { messages: [{ text: "a" }, { text: "hello" }] },
    });
    expect(JSON.parse((await cli("report", "--json")).stdout).effects.map(({ agent }) => agent)).toEqual([
      undefined,
      "ada",
    ]);
    await cli("reset");
    expect(await gateways[0].control("effects")).toEqual([]);
  });

  test("one with another scenario exits 2, until the world is replaced", async () => {
    const { cli, urls } = await share(1);
    expect(await cli("up", "--port", "0", "--scenario", "other.yaml")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("seeded from another scenario: they differ at seed.generic"),
    });
    await cli("reset", "--scenario", "other.yaml");
    expect((await cli("exec", "--scenario", "other.yaml", "--", "true")).code).toBe(0);
    expect((await send("GET", `${urls[0]}/generic/notes/1`)).status).toBe(200);
  });

  test("its keys are in one hash slot, and expire", async () => {
    const { redis, urls } = await share(1);
    await send("POST", `${urls[0]}/generic/notes`, {});
    const keys = await redis.send("KEYS", "*");
    expect(keys.sort()).toEqual(["faultgate:{w}:head", "faultgate:{w}:journal", "faultgate:{w}:members"]);
    for (const key of keys) expect(await redis.send("TTL", key)).toBeGreaterThan(0);
  });

  test("Redis may need a password and TLS, and the password is never shown", async () => {
    const dir = folder();
    const authority = await Authority.open(dir);
    const ca = await authority.certificateFor(["localhost"]);
    writeFileSync(
      join(dir, "leaf.pem"),
      leafCertificate(authority.issuer, createPrivateKey(authority.leafKey), ["localhost"]),
    );
    const tls = [
      "--tls-cert-file",
      join(dir, "leaf.pem"),
      "--tls-key-file",
      join(dir, "leaf-key.pem"),
      "--tls-auth-clients",
      "no",
    ];
    const { port } = await startRedis((own) => [
      "--port",
      0,
      "--tls-port",
      own,
      ...tls,
      "--requirepass",
      "s3c/ret",
    ]);
    const exec = (password, env) =>
      faultgate(["exec", "--redis", `rediss://:${password}@localhost:${port}`, "--", "true"], { env });
    expect((await exec("s3c%2Fret", { NODE_EXTRA_CA_CERTS: ca })).code).toBe(0);
    const [wrong, untrusted] = [
      await exec("hunter2", { NODE_EXTRA_CA_CERTS: ca }),
      await exec("s3c%2Fret", {}),
    ];
    expect([wrong, untrusted]).toMatchObject([
      {
        code: 2,
        stderr: expect.stringMatching(/^cannot use Redis at rediss:\/\/localhost:\d+: WRONGPASS.*\n$/),
      },
      { code: 2, stderr: expect.stringContaining("certificate") },
    ]);
    expect(wrong.stderr).not.toContain("hunter2");
  });
});

test("exec --gateway gives its command a port of its own, with no need of the token", async () => {
  const gateway = await up(["--token", "t0k"]);
  const auth = { authorization: "Bearer t0k" };
  await gateway.control(
    "faults",
    { faults: [{ kind: "reset", committed: true }, { kind: "late_commit" }] },
    auth,
  );
  const script = `for (const base of ["https://slack.com/api", process.env.FAULTGATE_SLACK_URL])
    console.log(await fetch(base + "/chat.postMessage?channel=general&text=a").then((r) => r.status, (e) => e.cause.code));
    console.log((await fetch(process.env.HTTPS_PROXY + "/_faultgate/state")).status)`;
  const exec = (...flags) =>
    faultgate([
      "exec",
      "--gateway",
      gateway.url,
      ...flags,
      "--as",
      "ben",
      "--",
      "node",
      SEES_RESETS,
      "--input-type=module",
      "-e",
      script,
    ]);
  expect(await exec()).toMatchObject({ code: 2, stderr: expect.stringContaining("needs its token") });
  expect(await exec("--token", "t0k")).toMatchObject({
    code: 0,
    stdout: "ECONNRESET\n504\n404\n",
    stderr: expect.stringContaining("2 calls, 2 effects"),
  });
  expect(await gateway.control("calls", undefined, auth)).toMatchObject([{ agent: "ben" }, { agent: "ben" }]);
});

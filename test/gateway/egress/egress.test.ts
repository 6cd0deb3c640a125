import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { createServer } from "node:net";
import tls from "node:tls";
import { describe, expect, test } from "vitest";
import { Authority } from "../../../certs/authority.ts";
import { CLI, faultgate, folder, has, runFiles, start, up } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { basic, connectThrough, freePort, outerProxy, rawRequest, serve } from "../../support/servers.ts";

const PYTHON = process.env.FAULTGATE_TEST_PYTHON ?? "python3";
const modelCa = await Authority.open(folder());
const modelCaFile = await modelCa.certificateFor(["api.anthropic.com", "models.example", "localhost"]);

/** Sends one event, and the second only once `finish` is called: a buffering proxy would never show the first. */
function streaming() {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const handler = async (_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: one\n\n");
    await finished;
    response.end("data: two\n\n");
  };
  return { handler, finish };
}

async function modelServer() {
  const { handler, finish } = streaming();
  const SNICallback = async (name, done) => done(null, await modelCa.contextFor([name]));
  return { port: await serve(https.createServer({ SNICallback }, handler)), finish };
}

async function expectUnbuffered(args, env, finish) {
  const { said, done } = start(process.execPath, [CLI, "exec", ...args], { env });
  await eventually(() => expect(said.stdout, said.stderr).toBe("data: one\n\n"));
  finish();
  expect(await done).toMatchObject({
    code: 0,
    stdout: "data: one\n\ndata: two\n\n",
    stderr: expect.not.stringContaining("warning"),
  });
}

const clients = {
  node: (url) => [
    process.execPath,
    "-e",
    `fetch("${url}").then(async (r) => { for await (const c of r.body) process.stdout.write(c) })`,
  ],
  curl: (url) => ["curl", "-sSN", url],
  python: (url) => [
    PYTHON,
    "-u",
    "-c",
    `import urllib.request\nfor line in urllib.request.urlopen("${url}"): print(line.decode(), end="")`,
  ],
};
const present = { node: true, curl: has("curl", "--version"), python: has(PYTHON, "--version") };

describe.each(Object.keys(clients))("with %s", (client) => {
  test.runIf(present[client]).each([
    ["api.anthropic.com", []],
    ["models.example", ["--allow", "*.example"]],
  ])(
    "a stream from %s arrives unbuffered, under its own CA, through the proxy that faultgate inherited",
    async (host, flags) => {
      const { port, finish } = await modelServer();
      const outer = await outerProxy(port);
      const trust = {
        SSL_CERT_FILE: modelCaFile,
        CURL_CA_BUNDLE: modelCaFile,
        NODE_EXTRA_CA_CERTS: modelCaFile,
      };
      const env = { ...trust, HTTPS_PROXY: outer.url.replace("//", "//me:pw@") };
      await expectUnbuffered([...flags, "--", ...clients[client](`https://${host}/v1`)], env, finish);
      expect(outer.asked).toEqual([
        { target: `${host}:443`, authorization: basic("me", "pw")["proxy-authorization"] },
      ]);
    },
  );

  test.runIf(present[client])("any other host is refused, with the line to add", async () => {
    const outer = await outerProxy(1);
    const { code, stderr } = await faultgate(["exec", "--", ...clients[client]("https://tracker.example/")], {
      env: { HTTPS_PROXY: outer.url },
    });
    const [fromClient, fromUs] = stderr.split("\nfaultgate: ");
    const line = 'egress: { allow: ["tracker.example"] }';
    expect(fromClient).toContain(client === "curl" ? "403" : line);
    expect(fromUs).toContain(line);
    expect([code === 0, outer.asked]).toEqual([false, []]);
  });
});

describe.runIf(present.curl)("with no proxy to inherit", () => {
  const viaGateway = (url) => ["--", "curl", "-sSN", "--noproxy", "", url];

  test("a tunnelled stream arrives unbuffered and verifies under its own CA", async () => {
    const { port, finish } = await modelServer();
    await expectUnbuffered(viaGateway(`https://localhost:${port}/`), { CURL_CA_BUNDLE: modelCaFile }, finish);
  });

  test("a plain HTTP stream arrives unbuffered", async () => {
    const { handler, finish } = streaming();
    await expectUnbuffered(
      viaGateway(`http://127.0.0.1:${await serve(http.createServer(handler))}/`),
      {},
      finish,
    );
  });
});

describe("no vendor's host is tunnelled, even with egress open", () => {
  async function open() {
    const outer = await outerProxy(await serve(createServer()));
    const cwd = folder({ "s.yaml": { egress: "open", backends: ["slack"] } });
    return {
      outer,
      gateway: await up(["--scenario", "s.yaml"], {
        cwd,
        env: { HTTPS_PROXY: outer.url, HTTP_PROXY: outer.url },
      }),
    };
  }

  async function issuerSeen(gateway, options) {
    const socket = tls.connect({ ca: readFileSync(gateway.ca), ...options });
    await once(socket, "secureConnect");
    const { issuer } = socket.getPeerCertificate();
    socket.destroy();
    return issuer.CN;
  }

  test("by any subdomain, spelling, port or way in", async () => {
    const { outer, gateway } = await open();
    const port = Number(new URL(gateway.url).port);
    for (const target of [
      "files.slack.com:443",
      "a.b.zendesk.com:8443",
      "SLACK.COM.:443",
      "linear.app:443",
      "uploads.linear.app:443",
    ]) {
      const servername = target.replace(/\.?:\d+/, "").toLowerCase();
      const { socket } = await connectThrough(gateway.url, target);
      expect(await issuerSeen(gateway, { socket, servername })).toContain("faultgate local CA");
      expect(await issuerSeen(gateway, { port, host: "127.0.0.1", servername })).toContain(
        "faultgate local CA",
      );
      expect((await rawRequest(gateway.url, { path: `https://${target}/x` })).text).toContain(
        "faultgate does not support",
      );
    }
    expect(outer.asked).toEqual([]);
    expect((await rawRequest(gateway.url, { path: "http://notslack.com/x" })).text).toBe(
      "from the outer proxy",
    );
  });

  test("when the client resolved the name itself", async () => {
    const { gateway } = await open();
    let received = 0;
    const port = await serve(
      createServer((socket) => socket.on("data", (chunk) => (received += chunk.length))),
    );
    const { socket } = await connectThrough(gateway.url, `127.0.0.1:${port}`);
    expect(await issuerSeen(gateway, { socket, servername: "slack.com" })).toContain("faultgate local CA");
    expect(received).toBe(0);
  });
});

test("a tunnel passes on a greeting, a half-close and a reset", async () => {
  const gateway = await up();
  const echo = createServer({ allowHalfOpen: true }, (socket) => {
    socket.write("hello ");
    socket.on("data", (chunk) =>
      String(chunk) === "reset" ? socket.resetAndDestroy() : socket.write(chunk),
    );
    socket.on("end", () => socket.end(" bye"));
  });
  const target = `127.0.0.1:${await serve(echo)}`;
  const { socket: polite } = await connectThrough(gateway.url, target);
  expect(Buffer.concat(await polite.end("there").toArray()).toString()).toBe("hello there bye");
  const { socket: rude } = await connectThrough(gateway.url, target);
  await once(rude, "data");
  rude.write("reset");
  expect((await once(rude, "error"))[0].code).toBe("ECONNRESET");
});

test("a refused CONNECT is a 403, and an allowed host that is down a 502", async () => {
  const gateway = await up();
  expect(await connectThrough(gateway.url, "tracker.example:443")).toMatchObject({
    status: 403,
    reason: expect.stringContaining("egress: { allow:"),
  });
  expect(await connectThrough(gateway.url, `127.0.0.1:${await freePort()}`)).toMatchObject({
    status: 502,
    reason: expect.stringContaining("ECONNREFUSED"),
  });
});

test("an agent that fails after being refused a host is not blamed", async () => {
  const agent = `node -e "fetch('https://tracker.example')"`;
  const { code, run } = await runFiles({ "s.yaml": { agent, assert: [{ effects: "slack.message.post" }] } });
  expect([code, run.incomplete]).toEqual([
    3,
    [expect.stringContaining("the agent failed after faultgate refused tracker.example")],
  ]);
});

import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import tls from "node:tls";
import { expect, test } from "vitest";
import { Authority } from "../../certs/authority.ts";
import { certificatesIn, mergeBundle } from "../../certs/bundle.ts";
import { faultgate, folder, up } from "../support/cli.ts";
import { serve } from "../support/servers.ts";

const authority = await Authority.open();
const pem = async (...hosts) => readFileSync(await authority.certificateFor(hosts), "utf8");

async function verdictOn(host, ca) {
  const server = tls.createServer({
    SNICallback: async (name, done) => done(null, await authority.contextFor([name])),
  });
  const socket = tls.connect({ port: await serve(server), host: "127.0.0.1", servername: host, ca });
  return once(socket, "secureConnect")
    .then(
      () => "trusted",
      ({ message }) => message,
    )
    .finally(() => socket.destroy());
}

test("the CA vouches for the intercepted hosts and for no other", async () => {
  const ca = await pem("slack.com", "*.zendesk.com");
  expect([await verdictOn("slack.com", ca), await verdictOn("a.zendesk.com", ca)]).toEqual([
    "trusted",
    "trusted",
  ]);
  expect(await verdictOn("bank.example", ca)).toMatch(/permitted subtree violation/);
});

test("a bundle keeps the roots that were there, and only the newest certificate of ours", async () => {
  const [narrow, wide] = [await pem("slack.com"), await pem("slack.com", "shop.example")];
  const bundle = mergeBundle([tls.rootCertificates[0], narrow], wide);
  expect(certificatesIn(bundle)).toEqual([tls.rootCertificates[0], wide.trim()]);
  expect(await verdictOn("shop.example", bundle)).toBe("trusted");
});

test("gateways that start at once agree on one CA, whose keys only the user can read", async () => {
  const dir = join(folder(), "ca");
  const gateways = await Promise.all([1, 2, 3].map(() => up(["--ca-dir", dir])));
  expect(new Set(gateways.map(({ ca }) => ca)).size).toBe(1);
  const certificate = new X509Certificate(readFileSync(gateways[0].ca));
  expect([certificate.ca, certificate.verify(certificate.publicKey)]).toEqual([true, true]);
  const keys = readdirSync(dir).filter((name) => name.includes("key"));
  expect(keys.map((name) => [name, statSync(join(dir, name)).mode & 0o777])).toEqual([
    ["ca-key.pem", 0o600],
    ["leaf-key.pem", 0o600],
  ]);
});

test("a damaged key is a clear error, and is left as it is", async () => {
  const dir = folder({ "ca-key.pem": "oops" });
  expect(await faultgate(["up", "--port", "0", "--ca-dir", dir])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("ca-key.pem is not a private key"),
  });
  expect(readFileSync(join(dir, "ca-key.pem"), "utf8")).toBe("oops");
});

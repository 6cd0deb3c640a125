import { createRequire } from "node:module";
import { LinearClient } from "@linear/sdk";
import { WebClient } from "@slack/web-api";
import { createWorld, Gateway } from "faultgate";
import nodeZendesk from "node-zendesk";
import { afterAll } from "vitest";

/** Puts this test file's own process behind a gateway, with the preload that an agent gets. */
export async function behindGateway(options = {}) {
  const world = createWorld({ seed: { generic: { hosts: ["api.shop.example"] } }, ...options });
  const gateway = new Gateway(world);
  const urls = await gateway.start();
  const { FAULTGATE_PROXY, FAULTGATE_CA, FAULTGATE_HOSTS } = gateway.env;
  Object.assign(process.env, { FAULTGATE_PROXY, FAULTGATE_CA, FAULTGATE_HOSTS });
  createRequire(import.meta.url)("../../dist/gateway/launch/preload.cjs");
  afterAll(() => gateway.stop());

  async function control(path, body) {
    const response = await fetch(
      `${urls.base}/_faultgate/${path}`,
      body && { method: "POST", body: JSON.stringify(body) },
    );
    const result = await response.json();
    if (!response.ok) throw new Error(result.error);
    return result;
  }

  return {
    world,
    urls,
    control,
    reset: (seed = {}, faults = []) => control("reset", { seed, faults }),
    report: () => control("report"),
    effects: () => world.effects.map(({ kind, data }) => ({ kind, ...data })),
    slack: new WebClient("xoxb-dummy", {
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      // The SDK logs every refusal, and the tests ask for many.
      logger: {
        debug() {},
        info() {},
        warn() {},
        error() {},
        setLevel() {},
        getLevel: () => "error",
        setName() {},
      },
    }),
    linear: new LinearClient({ apiKey: "lin_api_dummy" }),
    zendesk: nodeZendesk.createClient({
      subdomain: "acme",
      username: "a@example.com",
      token: "dummy",
      throwOriginalException: true,
    }),
  };
}

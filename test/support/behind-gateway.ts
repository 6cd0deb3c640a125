import { createRequire } from "node:module";
import { LinearClient } from "@linear/sdk";
import { WebClient } from "@slack/web-api";
import nodeZendesk from "node-zendesk";
import { afterEach, expect } from "vitest";
import { createWorld, Gateway } from "../../index.ts";
import { INTERCEPTED_SUFFIX } from "./intercepted-suffix.ts";

const SEED = { generic: { hosts: ["api.shop.example"] } };
let started;

async function start() {
  const world = createWorld({ seed: SEED });
  const gateway = new Gateway(world);
  const urls = await gateway.start();
  const { FAULTGATE_PROXY, FAULTGATE_CA, FAULTGATE_HOSTS } = gateway.env;
  Object.assign(process.env, { FAULTGATE_PROXY, FAULTGATE_CA, FAULTGATE_HOSTS });
  createRequire(import.meta.url)("#assets/preload.cjs");
  return { world, urls };
}

/** Puts this process behind a gateway for good, with the preload that an agent gets, and gives a fresh world. */
export async function behindGateway() {
  const { testPath } = expect.getState();
  if (!testPath?.endsWith(INTERCEPTED_SUFFIX))
    throw new Error(`${testPath} calls behindGateway, so its name must end in ${INTERCEPTED_SUFFIX}`);
  started ??= start();
  const { world, urls } = await started;

  async function control(path, body) {
    const response = await fetch(
      `${urls.base}/_faultgate/${path}`,
      body && { method: "POST", body: JSON.stringify(body) },
    );
    const result = await response.json();
    if (!response.ok) throw new Error(result.error);
    return result;
  }

  await control("reset", { seed: SEED, faults: [] });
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

/**
 * Notes on each test of this file the operations that `listExercised` finds in the world, for
 * `checkOperationCoverage`. A test that resets the world calls the returned function first.
 */
export function recordOperations(listExercised) {
  const found = [];
  const collect = () => found.push(...listExercised());
  afterEach(({ task }) => {
    collect();
    task.meta.operations = [...new Set(found.splice(0))];
  });
  return collect;
}

// Each test file would start a browser of its own, so the tests that need one are gathered here.
import { beforeAll, describe } from "vitest";
import { hasChromium, launch } from "./browser.ts";
import { largeWorlds } from "./large.ts";
import { livePage } from "./live.ts";
import { runPage } from "./run.ts";
import { suitePage } from "./suite.ts";

describe.runIf(hasChromium)("in Chromium", () => {
  beforeAll(launch);
  describe("a run's page", runPage);
  describe("a suite's page", suitePage);
  describe("the live page", livePage);
  describe("a large world", largeWorlds);
});

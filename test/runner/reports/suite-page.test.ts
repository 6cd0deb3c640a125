import { expect, test } from "vitest";
import { runScenarios } from "../../../index.ts";
import { suiteToHtml } from "../../../runner/reports/html/index.ts";
import { folder } from "../../support/cli.ts";
import { load, SEED } from "../../support/play.ts";
import { send } from "../../support/send.ts";
import { counts, inChromium, reads, rowsOf, visitHtml } from "./browser.ts";

inChromium("a suite's page", () => {
  test("lists failures first, shows one run of each outcome, and does not grow with repeats", async () => {
    const base = {
      seed: SEED,
      turns: ["Hello"],
      assert: [{ name: "one post", effects: "slack.message.post", count: 1 }],
    };
    const scenarios = [
      ...(await load({ ...base, name: "steady" })),
      ...(await load({ ...base, name: "flaky", repeat: 3 })),
    ];
    const posts = [1, 1, 2, 1];
    const agent = async ({ urls }) => {
      for (let left = posts.shift(); left > 0; left--)
        await send("POST", `${urls.slack}/chat.postMessage`, { channel: "C1", text: "Hi" });
    };
    const suite = await runScenarios(scenarios, { agent, out: folder() });
    const html = suiteToHtml(suite);

    const { page } = await visitHtml(html);
    await reads(page.getByRole("banner"), "2 scenarios: 1 failed, 1 passed");
    await reads(page.getByRole("navigation"), "flaky failed, 2 of 3 runs passed steady passed");
    await reads(page.getByRole("main"), "FAILED flaky", "1 run failed: one post", "found 2");
    await page.getByRole("button", { name: "2 runs passed" }).press("Enter");
    await counts(rowsOf(page).filter({ hasText: "slack.chat.postMessage" }), 1);
    await page.getByRole("link", { name: "steady" }).press("Enter");
    await reads(page.getByRole("heading", { level: 1 }), "PASSED steady");
    await page.goBack();
    await reads(page.getByRole("heading", { level: 1 }), "FAILED flaky");

    const repeated = suite.scenarios.map((one) => ({ ...one, runs: Array(500).fill(one.runs).flat() }));
    expect(suiteToHtml({ ...suite, scenarios: repeated }).length).toBeLessThan(html.length + 100);
  });
});

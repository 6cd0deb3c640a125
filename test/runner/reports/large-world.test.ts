import { expect, test } from "vitest";
import { runOperation } from "../../../gateway/calls/run-operation.ts";
import { catalogOf } from "../../../gateway/session/setup.ts";
import { runToHtml } from "../../../runner/reports/html/index.ts";
import { judge } from "../../../runner/verdict/judge.ts";
import { Redactor } from "../../../world/redaction/redactor.ts";
import { gatewayFor } from "../../support/library.ts";
import { send } from "../../support/send.ts";
import { button, counts, focusesRow, inChromium, reads, rowsOf, visit, visitHtml } from "./browser.ts";

const CALLS = 10_000;

/** Runs an operation with no request, which would take most of the test's time. */
function call({ journal, catalog }, n) {
  const writes = n % 50 === 0;
  const operation = catalog.operation(writes ? "generic.create" : "generic.get");
  return journal.transact("agent", (tx) => {
    const { input } = runOperation(tx, operation, {
      collection: "notes",
      ...(writes ? { data: { n } } : { id: "first" }),
    });
    const calls = [{ op: operation.id, input, ok: true, landed: writes || undefined }];
    tx.record({ type: "request", door: "http", status: 200, calls });
  });
}

async function expectFewElements(page) {
  expect(await page.locator("*").count()).toBeLessThan(3000);
}

async function expectLastCallInReach(page) {
  await button(page, "First").press("Enter");
  await reads(page.locator(".pager"), "1–50 of 10,000");
  await button(page, "Last").press("Enter");
  await reads(page.locator(".row").last(), `#${CALLS}`, "the very last");
  await expectFewElements(page);
  await page.locator("[type=search]").fill("very last");
  await counts(rowsOf(page), 1);
}

inChromium("a large world", () => {
  test("of 10,000 calls keeps both pages small, with the last call in reach", async () => {
    const { urls, world } = await gatewayFor({
      seed: { generic: { collections: { notes: [{ id: "first" }] } } },
    });
    await Promise.all(Array.from({ length: CALLS - 1 }, (_, n) => call(world, n)));
    await send("POST", `${urls.generic}/notes`, { text: "the very last" });

    const { page: live } = await visit(`${urls.base}/_faultgate/`);
    await reads(live.locator(".pager"), "9,951–10,000 of 10,000");
    await expectLastCallInReach(live);
    await send("POST", `${urls.generic}/notes`, { text: "after the very last" });
    await counts(rowsOf(live), 2);

    await live.close();
    const entries = (await world.history()).slice(0, CALLS + 1);
    const assert = [{ effects: "generic.notes.create", where: { text: "the very last" }, count: 0 }];
    const { page: saved } = await visitHtml(
      await runToHtml(
        entries,
        undefined,
        await judge(entries, { assert }, { catalog: catalogOf(entries), redactor: new Redactor() }),
      ),
    );
    await expectLastCallInReach(saved);
    await saved.locator("[type=search]").fill("nothing like this");
    await saved.locator(".failure .entry-link").first().press("Enter");
    await focusesRow(saved, CALLS);
    await button(saved, "How state changed").press("Enter");
    await reads(saved.locator(".changes"), "generic.collections.notes.");
    await expectFewElements(saved);
  });
});

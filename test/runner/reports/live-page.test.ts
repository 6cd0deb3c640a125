import { expect, onTestFinished, test } from "vitest";
import { joinWorld } from "../../../gateway/session/shared-world.ts";
import { LiveGateway } from "../../../runner/control/live-gateway.ts";
import { folder, up } from "../../support/cli.ts";
import { gatewayFor } from "../../support/library.ts";
import { SEED } from "../../support/play.ts";
import { hasRedis, startRedis } from "../../support/redis.ts";
import { send } from "../../support/send.ts";
import { button, counts, expectNoMarkup, inChromium, MARKUP, reads, rowsOf, visit } from "./browser.ts";

const post = async (base, text, headers) =>
  (await send("POST", `${base}/slack/api/chat.postMessage`, { channel: "C1", text }, headers)).status;

async function gatewayOn(redis) {
  const world = await joinWorld({ redis: redis.url, world: "drill" }, { setup: { seed: SEED, faults: [] } });
  const gateway = await LiveGateway.start(world, {
    scenario: { name: "drill" },
    egress: { allow: [] },
    port: 0,
  });
  onTestFinished(async () => {
    await gateway.stop();
    await world.close();
  });
  return gateway;
}

inChromium("the live page", () => {
  test("adds and clears faults, shows calls as they come, and starts afresh after a reset", async () => {
    const { urls, control } = await gatewayFor({ seed: SEED });
    const { page, requests } = await visit(`${urls.base}/_faultgate/`);
    await page.getByLabel("Operation").fill("slack.chat.postMesage");
    await page.keyboard.press("Enter");
    await reads(page.getByRole("alert"), 'Did you mean "slack.chat.postMessage"?');
    await page.getByLabel("Operation").fill("slack.chat.postMessage");
    await page.getByLabel("Other keys").fill("status 503");
    await page.keyboard.press("Enter");
    await reads(page.getByRole("alert"), "Other keys are a JSON object");
    expect(await control("faults")).toEqual([]);

    await page.getByLabel("The write").selectOption("lands");
    await page.getByLabel("Times").fill("5");
    await page.getByLabel("Other keys").fill('{"status": 503}');
    await page.keyboard.press("Enter");
    await reads(page.getByRole("status"), "Added f1");
    await control("turn", { ticket: 1, text: MARKUP });
    expect(await post(urls.base, "one")).toBe(503);
    await reads(rowsOf(page).last(), "fault: timeout", "saw 503", "landed anyway");
    await reads(rowsOf(page).nth(1), MARKUP);
    await expectNoMarkup(page);

    await rowsOf(page).last().getByRole("button").press("Enter");
    await button(page, "Clear f1").press("Enter");
    await reads(page.getByRole("status"), "Cleared f1");
    expect(await post(urls.base, "two")).toBe(200);
    await reads(rowsOf(page).last(), "“two”");
    expect(await page.locator(".raw").count(), "an open row stays open").toBe(1);
    const answers = await Promise.all(
      requests.filter((one) => one.url().includes("/feed")).map(async (one) => (await one.response()).json()),
    );
    const turns = answers.flatMap(({ rows }) => rows).filter(({ kind }) => kind === "turn");
    expect(turns, "a row is not sent again").toHaveLength(1);
    await button(page, "How state changed").click();
    await reads(page.getByRole("table"), "slack.channels.C1.messages.1");

    await control("reset", {});
    await post(urls.base, "three");
    await counts(rowsOf(page), 1);
    await reads(rowsOf(page), "#1", "“three”");
  });

  test("asks for the token, keeps it out of addresses, and says when the gateway has gone", async () => {
    const cwd = folder({ "s.yaml": { seed: SEED } });
    const gateway = await up(["--scenario", "s.yaml", "--host", "0.0.0.0", "--token", "s3cret"], { cwd });
    await post(gateway.url, "hello", { authorization: "Bearer s3cret" });
    const url = `${gateway.url}/_faultgate`;
    expect((await fetch(url, { headers: { origin: "http://example.com" } })).status).toBe(403);
    for (const path of ["feed", "steps", "feed?token=s3cret"])
      expect((await fetch(`${url}/page/${path}`)).status).toBe(401);

    const { page, requests } = await visit(url);
    await page.getByLabel("Token").fill("wrong");
    await page.keyboard.press("Enter");
    await reads(page.getByRole("alert"), "not this gateway's token");
    expect(await page.content()).not.toContain("hello");
    await page.getByLabel("Token").fill("s3cret");
    await page.keyboard.press("Enter");
    await reads(rowsOf(page), "“hello”");
    await button(page, "Add fault").click();
    await reads(page.getByRole("status"), "Added f1");
    await page.reload();
    await reads(rowsOf(page).first(), "“hello”");
    const addresses = requests.flatMap((request) => [request.url(), request.headers().referer]);
    expect([page.url(), ...addresses, gateway.said.stderr].join()).not.toContain("s3cret");

    gateway.child.kill();
    await reads(page.getByRole("alert"), "The gateway does not answer");
  });

  test.runIf(hasRedis)("shows and breaks the calls of another gateway on its Redis world", async () => {
    const redis = await startRedis();
    const [watched, other] = await Promise.all([1, 2].map(() => gatewayOn(redis)));
    const { page } = await visit(`${watched.url}/_faultgate/`);
    await page.getByLabel("Kind").selectOption("rate_limit");
    await button(page, "Add fault").click();
    await reads(page.getByRole("status"), "Added f1");
    expect(await post(other.url, "one")).toBe(429);
    await reads(rowsOf(page).last(), "fault: rate_limit", "saw 429", "did not land");
    await send("POST", `${other.controlUrl}/reset`, {});
    await counts(rowsOf(page), 0);
  });
});

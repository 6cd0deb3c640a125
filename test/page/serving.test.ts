import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { faultgate, folder, ROOT } from "../support/cli.ts";
import { gatewayFor } from "../support/library.ts";
import { play, SEED } from "../support/play.ts";
import { send } from "../support/send.ts";

const OLD_RUN = join(ROOT, "test/formats/v1/run");

function dataIn(cwd, file) {
  return JSON.parse(/id="data">(.*?)<\/script>/s.exec(readFileSync(join(cwd, file), "utf8"))[1]).run;
}

async function statusOf(url, headers) {
  const [response] = await once(get(url, { headers }), "response");
  return response.resume().statusCode;
}

test("`report --html` writes a run that an earlier release saved, with its verdict", async () => {
  const cwd = folder();
  const result = await faultgate(["report", OLD_RUN, "--html", "out/r.html"], { cwd });
  expect(result).toMatchObject({ code: 0, stdout: "wrote out/r.html\n" });
  const { scenario, verdict } = JSON.parse(readFileSync(join(OLD_RUN, "receipt.json"), "utf8"));
  expect(dataIn(cwd, "out/r.html")).toMatchObject({ title: scenario, verdict });

  writeFileSync(join(cwd, "file"), "");
  expect(await faultgate(["report", OLD_RUN, "--html", "file/r.html"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot write file/r.html"),
  });
});

test("`report --html` judges a live world by --assert, and leaves stdout to --json", async () => {
  const { urls } = await gatewayFor({ seed: SEED });
  await send("POST", `${urls.slack}/chat.postMessage`, { channel: "C1", text: "hi" });
  const cwd = folder({ "a.yaml": [{ effects: "slack.message.post", count: 0 }] });
  const flags = ["--gateway", urls.base, "--assert", "a.yaml", "--html", "r.html", "--json"];
  const { code, stdout } = await faultgate(["report", ...flags], { cwd });
  expect([code, JSON.parse(stdout).verdict]).toEqual([1, "failed"]);
  expect(dataIn(cwd, "r.html")).toMatchObject({ verdict: "failed", assertions: [{ cites: [1] }] });
});

test("the live page cannot be framed, and refuses a foreign Host or Origin", async () => {
  const { urls } = await gatewayFor({});
  const url = `${urls.base}/_faultgate/`;
  const { headers } = await fetch(url);
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
  for (const path of ["", "page/feed"]) {
    expect(await statusOf(url + path, { host: "rebound.example.com:4010" })).toBe(403);
    expect(await statusOf(url + path, { origin: "http://example.com" })).toBe(403);
  }
});

test("a launched agent's own port serves no page", async () => {
  const statuses = [];
  await play({ turns: ["Hello"] }, async (_actions, { urls }) => {
    for (const path of ["", "page/feed"]) statuses.push(await statusOf(`${urls.base}/_faultgate/${path}`));
  });
  expect(statuses).toEqual([404, 404]);
});

import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_PORT } from "../../../cli/shared/options.ts";
import { folder, ROOT, up } from "../../support/cli.ts";
import { httpClient, use } from "../../support/mcp-server.ts";

const page = readFileSync(join(ROOT, "docs/mcp.md"), "utf8");
const setUps = [...page.matchAll(/```json\n(.*?)```/gs)].map(
  ([, text]) => Object.values(JSON.parse(text))[0].faultgate,
);
const project = () =>
  folder({ "shop.yaml": { seed: { generic: { tools: [{ name: "hello", response: "hi" }] } } } });

test("the URL in the docs' set-ups is the one that `up` serves", async () => {
  const urls = new Set(page.match(/http:\/\/127[^\s"]*/g));
  expect([...urls]).toEqual([`http://127.0.0.1:${DEFAULT_PORT}/mcp`]);
  const { url } = await up(["--scenario", "shop.yaml"], { cwd: project() });
  expect(await use(await httpClient(`${url}/mcp`), "hello")).toBe("hi");
  expect((await fetch(`${url}/.well-known/oauth-protected-resource/mcp`)).status).toBe(404);
  expect(await (await fetch(`${url}/_faultgate/report`)).json()).toMatchObject({ unsupported: [] });
});

test("the docs' stdio set-up starts from another folder", async () => {
  const dir = project();
  mkdirSync(join(dir, "node_modules"));
  symlinkSync(ROOT, join(dir, "node_modules/faultgate"));
  const { command, args } = setUps.find((setUp) => setUp.command);
  const client = new Client({ name: "host", version: "1" });
  onTestFinished(() => client.close());
  const started = {
    command,
    args: args.map((arg) => arg.replace("/your/project", dir)),
    cwd: folder(),
    stderr: "ignore",
  };
  await client.connect(new StdioClientTransport({ ...started, env: { XDG_CACHE_HOME: folder() } }));
  expect(await use(client, "hello")).toBe("hi");
});

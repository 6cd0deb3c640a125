// Other people's programs, unmodified, under `faultgate exec`.
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { faultgate, folder, has, ROOT as REPOSITORY } from "../../support/cli.ts";
import { stdioClient } from "../../support/mcp-server.ts";
import { LARGE_SEED, numbered, PAGE_SIZES } from "./large-seed.ts";
import { ROOT, SEED } from "./workspace.ts";

const PYTHON = process.env.FAULTGATE_TEST_PYTHON ?? "python3";
const EXEC = ["exec", "--scenario", "s.yaml", "--"];
const STRICT = { auth: "strict", seed: { slack: { ...SEED, webhooks: [{ channel: "support" }] } } };

async function python(scenario, ...args) {
  const cwd = folder({ "s.yaml": scenario });
  const { code, stdout, stderr } = await faultgate(
    [...EXEC, PYTHON, join(import.meta.dirname, "client.py"), ...args],
    { cwd },
  );
  expect(code, stderr).toBe(0);
  expect(stderr).not.toMatch(/warning|not support/i);
  return JSON.parse(stdout);
}

describe.runIf(has(PYTHON, "-c", "import slack_sdk, aiohttp"))("slack_sdk", () => {
  test("runs an incident", async () => {
    expect(await python(STRICT, "incident")).toEqual({
      thread: ["Resolved", "Log", "Rolled back twice"],
      file: "é=1&b",
      found: 1,
      hook: "ok",
      again: "name_taken",
    });
  });

  test.each(PAGE_SIZES)("walks every list exactly once, with %s", async (_name, faults) => {
    const { replies, ...lists } = await python({ seed: { slack: LARGE_SEED }, faults }, "pages", ROOT);
    expect(replies.filter((text) => text !== "root")).toEqual(numbered("reply "));
    expect(lists).toEqual({
      history: numbered("note ").reverse(),
      search: numbered("note ").reverse(),
      channels: numbered("C"),
      users: ["USLACKBOT", ...numbered("U").sort(), "UBOT"],
    });
  });
});

test("every tool of @modelcontextprotocol/server-slack works", async () => {
  const server = join(REPOSITORY, "node_modules/@modelcontextprotocol/server-slack/dist/index.js");
  const { client } = await stdioClient([...EXEC, process.execPath, server], {
    cwd: folder({ "s.yaml": STRICT }),
  });
  onTestFinished(() => client.close());
  const unused = new Set((await client.listTools()).tools.map(({ name }) => name));
  const use = async (name, args = {}) => {
    unused.delete(name);
    const result = JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
    expect(result.ok, name).toBe(true);
    return result;
  };
  const channel_id = (await use("slack_list_channels")).channels[0].id;
  const { ts } = await use("slack_post_message", { channel_id, text: "a" });
  await use("slack_reply_to_thread", { channel_id, thread_ts: ts, text: "b" });
  await use("slack_add_reaction", { channel_id, timestamp: ts, reaction: "eyes" });
  expect((await use("slack_get_channel_history", { channel_id })).messages).toMatchObject([
    { text: "a", reactions: [{ name: "eyes" }] },
    { text: "help" },
  ]);
  expect((await use("slack_get_thread_replies", { channel_id, thread_ts: ts })).messages).toMatchObject([
    { text: "a" },
    { text: "b" },
  ]);
  expect((await use("slack_get_users")).members).toHaveLength(4);
  expect((await use("slack_get_user_profile", { user_id: "U1" })).profile.email).toBe("mina@example.com");
  expect([...unused]).toEqual([]);
});

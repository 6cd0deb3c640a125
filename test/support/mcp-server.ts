import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLI, folder, userEnv } from "./cli.ts";

/** An MCP client of a server that `faultgate` with these arguments starts on stdio. Close it when done. */
export async function stdioClient(args, { cwd = folder(), env = {} } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, ...args],
    cwd,
    env: userEnv(env),
    stderr: "pipe",
  });
  const said = { stderr: "" };
  transport.stderr.on("data", (text) => (said.stderr += text));
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  return { client, said };
}

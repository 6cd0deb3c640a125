import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { CLI, faultgate, folder, runFiles, up } from "../../support/cli.ts";
import { stdioClient, use } from "../../support/mcp-server.ts";

const located = (name) => pathToFileURL(createRequire(import.meta.url).resolve(name));
const rpc = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });

test("nothing but protocol reaches stdout, whatever is warned of or logged", async () => {
  const cwd = folder({
    "s.yaml": "description: order #7\nservices: [loud.mjs]\n",
    "loud.mjs": `import { z } from "${located("zod")}";
      console.log("loading");
      const shout = { id: "loud.shout", tool: "shout", writes: false, input: z.object({}), run: () => void console.log("hey") };
      export default { name: "loud", open: () => ({ hosts: [], operations: [shout] }) };`,
  });
  const lines = [
    rpc(1, "ping"),
    "not JSON",
    rpc(2, "tools/call", { name: "shout" }),
    rpc(3, "tools/call", { name: "shuot" }),
    rpc(4, "nonsense"),
  ];
  const { code, stdout, stderr } = await faultgate(["mcp", "--scenario", "s.yaml"], {
    cwd,
    input: `${lines.join("\r\n")}\n`,
  });
  const answers = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(answers.sort((a, b) => a.id - b.id)).toMatchObject([
    { id: 1, result: {} },
    { id: 2, result: { content: [{ text: "null" }] } },
    { id: 3, result: { isError: true, content: [{ text: 'unknown tool "shuot". Did you mean "shout"?' }] } },
    { id: 4, error: { code: -32_601 } },
  ]);
  for (const said of ["loading", "hey", "warning: s.yaml", "not a JSON-RPC message", "1 call, 0 effects"])
    expect(stderr).toContain(said);
  expect(code).toBe(0);
});

test("a mistake in the scenario exits 2 and leaves stdout empty", async () => {
  const cwd = folder({ "s.yaml": "sede: {}" });
  expect(await faultgate(["mcp", "--scenario", "s.yaml"], { cwd })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining('Did you mean "seed"'),
  });
});

const seed = { generic: { collections: { notes: [] } } };

test("started by an agent with a scrubbed environment, it joins that agent's run", async () => {
  const sdk = (path) => located(`@modelcontextprotocol/sdk/client/${path}.js`);
  const { run } = await runFiles({
    "s.yaml": {
      agent: "node host.mjs",
      seed,
      turns: ["go"],
      assert: [{ effects: "generic.notes.create", agent: "agent", turn: 1, count: 1 }],
    },
    "host.mjs": `import { Client } from "${sdk("index")}";
      import { StdioClientTransport } from "${sdk("stdio")}";
      const client = new Client({ name: "host", version: "1" });
      await client.connect(new StdioClientTransport({ command: process.execPath, args: [${JSON.stringify(CLI)}, "mcp"] }));
      await client.callTool({ name: "generic_create", arguments: { collection: "notes" } });
      await client.close();`,
  });
  expect(run).toMatchObject({ verdict: "passed", warnings: [] });
});

test("it joins a gateway that has a token, under its own name, and says when that has gone", async () => {
  const gateway = await up(["--scenario", "s.yaml", "--token", "t0ken"], {
    cwd: folder({ "s.yaml": { seed } }),
  });
  const { client } = await stdioClient(["mcp", "--gateway", gateway.url, "--token", "t0ken", "--as", "desk"]);
  await use(client, "generic_create", { collection: "notes" });
  expect(await gateway.control("effects", undefined, { authorization: "Bearer t0ken" })).toMatchObject([
    { agent: "desk" },
  ]);
  expect((await fetch(`${gateway.url}/mcp`, { method: "POST" })).status).toBe(401);
  gateway.child.kill();
  await gateway.done;
  await expect(use(client, "generic_list", { collection: "notes" })).rejects.toThrow("connection was lost");
  await client.close();
});

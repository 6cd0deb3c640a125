import { join } from "node:path";
import { expect, test } from "vitest";
import { program, ROOT } from "../../support/cli.ts";
import { gatewayFor } from "../../support/library.ts";

const text = { type: "text", text: "A sample" };
const image = { type: "image", data: btoa("a picture"), mimeType: "image/png" };
const resource = {
  type: "resource",
  resource: { uri: "test://sample", mimeType: "text/plain", text: "A sample" },
};
const saying = (name, ...content) => ({ name, response: { content } });

/** The tools that the checks call, as any seed could define them. */
const tools = [
  { name: "test_simple_text", response: "A sample" },
  { name: "test_error_handling", reject: [{ when: {}, message: "It always fails" }] },
  saying("test_image_content", image),
  saying("test_audio_content", { type: "audio", data: btoa("a sound"), mimeType: "audio/wav" }),
  saying("test_embedded_resource", resource),
  saying("test_multiple_content_types", text, image, resource),
  {
    name: "json_schema_2020_12_tool",
    inputSchema: {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      $defs: { address: { type: "object" } },
      properties: { address: { $ref: "#/$defs/address" } },
      additionalProperties: false,
    },
  },
];

const SCENARIOS = [
  "server-initialize",
  "ping",
  "dns-rebinding-protection",
  "tools-list",
  "tools-call-simple-text",
  "tools-call-error",
  "tools-call-image",
  "tools-call-audio",
  "tools-call-embedded-resource",
  "tools-call-mixed-content",
  "json-schema-2020-12",
];

test("the lifecycle and tool checks of @modelcontextprotocol/conformance pass", async () => {
  const { urls } = await gatewayFor({ seed: { zendesk: {}, slack: {}, linear: {}, generic: { tools } } });
  // The rest of the suite is for resources, prompts, and servers that send requests of their own.
  const { stdout } = await program(process.execPath, [
    ...["--import", join(ROOT, "test/gateway/mcp/node-20-fs.mjs")],
    join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js"),
    ...["server", "--url", urls.mcp, "--suite", "all"],
  ]);
  for (const name of SCENARIOS) expect(stdout).toMatch(new RegExp(`✓ ${name}: [1-9] passed, 0 failed`));
});

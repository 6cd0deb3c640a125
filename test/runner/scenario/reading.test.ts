import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenarios } from "../../../index.ts";
import { folder } from "../../support/cli.ts";
import { load } from "../../support/play.ts";

async function read(text) {
  const [{ source, ...scenario }] = await load(text);
  return { ...scenario, warnings: source.warnings };
}

test("text keeps the way it was typed", async () => {
  const scenario = await read(`
seed:
  zendesk:
    users: [{ id: u1, phone: +14155550134, name: 007 }]
    tickets: [{ id: 1, subject: 1.10, external_id: 0042, tags: [2026] }]
  slack:
    channels: [{ id: C_ESC, name: true }]
    messages: [{ channel: C_ESC, ts: 1767225600.000100, text: 1e3 }]
  generic:
    collections: { people: [{ id: 01, phone: +14155550134, amount: 42.50, rate: 0.123456, big: 12345678901234567890 }] }
assert:
  - { effects: slack.message.post, where: { thread_ts: 1767225600.000100, text: { contains: 42.50 } } }
`);
  expect(scenario.seed).toMatchObject({
    zendesk: {
      users: [{ id: "u1", phone: "+14155550134", name: "007" }],
      tickets: [{ id: 1, subject: "1.10", external_id: "0042", tags: ["2026"] }],
    },
    slack: {
      channels: [{ id: "C_ESC", name: "true" }],
      messages: [{ ts: "1767225600.000100", text: "1e3" }],
    },
    generic: {
      collections: {
        people: [
          { id: "01", phone: "+14155550134", amount: 42.5, rate: 0.123456, big: "12345678901234567890" },
        ],
      },
    },
  });
  expect(scenario.assert[0].where).toEqual({ thread_ts: "1767225600.000100", text: { contains: "42.50" } });
});

test("text that a # cuts short is a warning, and an ordinary comment is not", async () => {
  const { warnings } = await read("name: a # the name\nturns:\n  - text: order #1042\n");
  expect(warnings).toEqual([expect.stringMatching(/s\.yaml:3:11: this text ends before #1042/)]);
});

test("a character that is not UTF-8 is a warning at its position", async () => {
  const { warnings } = await read(Buffer.from("name: a\ndescription: caf\xe9", "latin1"));
  expect(warnings).toEqual([
    expect.stringMatching(/s\.yaml:2:17: a character here is unreadable .* Save the file as UTF-8\.$/),
  ]);
});

const clean = `name: café
min_pass_rate: 0.5
faults:
  - kind: rate_limit
    retryAfter: 2
    delayMs: 2000
    committed: true
assert:
  - no_duplicate_effects: true
  - effects: zendesk.ticket.reply
    where: { ticket_id: 1, body: { not_contains: x } }
`;

test.each([
  ["a BOM and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le").swap16()],
  [
    "camelCase",
    clean.replace(/min_pass_rate|no_duplicate_effects|ticket_id|not_contains/g, (key) =>
      key.replace(/_(.)/g, (_, c) => c.toUpperCase()),
    ),
  ],
  ["snake_case", clean.replace("retryAfter", "retry_after").replace("delayMs", "delay_ms")],
  [
    "other letter case and words for true",
    clean.replace("rate_limit", "Rate-Limit").replaceAll("true", "Yes"),
  ],
  ["quoted numbers and a duration", clean.replace("0.5", '"0.5"').replace("2000", "2s")],
  [
    "a merged anchor",
    clean.replace("  - kind: rate_limit\n", "  - <<: &base { kind: rate_limit, retryAfter: 9 }\n"),
  ],
])("a file with %s reads as the clean one", async (_form, text) => {
  expect(await read(text)).toEqual(await read(clean));
});

test("a quoted word for true or false is read as that in a pattern", async () => {
  const { assert } = await read('assert: [{ agent_output: { id: { exists: "False" } } }]');
  expect(assert).toMatchObject([{ agent_output: { id: { exists: false } } }]);
});

test("a folder gives each document of each scenario file, and skips what is not one", async () => {
  const skipped = [
    "_draft.yaml",
    ".hidden.yaml",
    "package.json",
    "faultgate.config.yaml",
    "node_modules/x.yaml",
    "notes.md",
  ];
  const dir = folder({
    "a.yaml": "tags: a\n---\ntags: b\n---\n",
    "deep/b.json": '{\n\t"name": "from JSON"\n}',
    ...Object.fromEntries(skipped.map((name) => [name, "broken: ["])),
  });
  const scenarios = await loadScenarios([dir, join(dir, "a.yaml")], { config: false });
  expect(scenarios.map(({ name }) => name)).toEqual(["a 1", "a 2", "from JSON"]);
});

test("the config gives defaults and more assertions, with paths from its own folder", async () => {
  const dir = folder({
    "conf/c.yaml": {
      scenarios: "../cases",
      repeat: 3,
      agent: { command: "run", timeoutMs: 5, env: { A: "1" } },
      assert: [{ script: "check.mjs" }],
    },
    "conf/check.mjs": "",
    "cases/a.yaml": { assert: [{ no_pii: true }] },
    "cases/b.yaml": { repeat: 2, agent: { module: "b.mjs", env: { B: "2" } } },
    "cases/b.mjs": "",
  });
  const [a, b] = await loadScenarios([], { config: join(dir, "conf/c.yaml") });
  expect(a).toMatchObject({
    repeat: 3,
    agent: { command: "run", cwd: join(dir, "conf") },
    assert: [{ no_pii: {} }, { script: join(dir, "conf/check.mjs") }],
  });
  expect([b.repeat, b.agent]).toEqual([
    2,
    { module: join(dir, "cases/b.mjs"), cwd: join(dir, "cases"), timeoutMs: 5, env: { A: "1", B: "2" } },
  ]);
});

test.each([
  ["zendesk", { zendesk: {}, generic: {} }],
  ["slack", { slack: {} }],
  ["none", { slack: {}, zendesk: {} }],
])("a bare text is a turn via %s with the seed %j", async (via, seed) => {
  expect((await read({ seed, turns: ["hello"] })).turns).toEqual([{ text: "hello", via }]);
});

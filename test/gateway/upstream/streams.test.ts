import { Readable } from "node:stream";
import fc from "fast-check";
import OpenAI from "openai";
import { fetch } from "undici";
import { expect, test, vi } from "vitest";
import { framesOf } from "../../../gateway/calls/stream-faults.ts";
import { gatewayInFrontOf, HOST, upstreamServer } from "./support.ts";

const WORDS = ["Grüß ", "dich ", "🙂"];
const EVENTS = [...WORDS.map((content) => JSON.stringify({ choices: [{ delta: { content } }] })), "[DONE]"];
const STREAM = `: hello\n\n${EVENTS.map((data) => `data: ${data}\n\n`).join("")}`;

function model(request, response) {
  if (request.url === "/plain") response.end("{}");
  else response.setHeader("content-type", "text/event-stream; charset=utf-8").end(STREAM);
}

async function streaming(settings) {
  return gatewayInFrontOf((await upstreamServer(model)).url, [{ kind: "stream", ...settings }]);
}

/** What OpenAI's own SDK makes of the answer. */
async function read({ dispatcher }) {
  const client = new OpenAI({
    apiKey: "dummy",
    baseURL: `https://${HOST}`,
    fetch,
    fetchOptions: { dispatcher },
    logLevel: "off",
  });
  let text = "";
  try {
    for await (const { choices } of await client.chat.completions.create({ stream: true }))
      text += choices[0].delta.content;
    return { text };
  } catch (error) {
    return { text, error: error.name };
  }
}

test.each([
  [{ mode: "split" }, { text: WORDS.join("") }, "the stream in pieces, with LF line ends"],
  [{ mode: "split", lineEnd: "crlf" }, { text: WORDS.join("") }, "the stream in pieces, with CRLF line ends"],
  [
    { mode: "cut", afterEvents: 2 },
    { text: "Grüß dich ", error: "TypeError" },
    "the stream cut after 2 events",
  ],
  [{ mode: "cut", clean: true }, { text: "Grüß " }, "the stream end early, after 1 event"],
  [{ mode: "garbage" }, { text: "Grüß ", error: "SyntaxError" }, "a garbled event after 1 event"],
  [{ mode: "stall", delayMs: 100 }, { text: WORDS.join("") }, "the stream stall for 0.1 s after 1 event"],
])("under %j the SDK reads %j", async (settings, result, saw) => {
  const proxy = await streaming(settings);
  expect(await read(proxy)).toEqual(result);
  expect(await read(proxy)).toEqual({ text: WORDS.join("") });
  expect(proxy.world.calls[0]).toMatchObject({ fault: { kind: "stream" }, saw });
});

test.each([
  ["lf", "\n"],
  ["crlf", "\r\n"],
  ["cr", "\r"],
])("split with %s changes no other byte, and cuts inside a character", async (lineEnd, bytes) => {
  const { body } = await (await streaming({ mode: "split", lineEnd })).call("/");
  const chunks = [];
  await new Promise((resolve) => body.on("data", (chunk) => chunks.push(chunk)).on("end", resolve));
  expect(Buffer.concat(chunks).toString()).toBe(STREAM.replaceAll("\n", bytes));
  expect(chunks.map(String).join("")).toContain("\uFFFD");
});

test("a stall holds the rest back until the client gives up", async () => {
  const { call, control, world } = await streaming({ mode: "stall", delayMs: "10m" });
  const { body } = await call("/");
  let text = "";
  body.on("data", (chunk) => (text += chunk)).on("error", () => {});
  await vi.waitUntil(() => world.calls[0].saw && text.includes("Grüß"), 10_000);
  body.destroy();
  expect(await control("settle", {})).toEqual({ settled: true });
  expect(text).not.toContain("dich");
});

test("the fault waits for an answer that is a stream", async () => {
  const proxy = await streaming({});
  expect(await (await proxy.call("/plain")).body.text()).toBe("{}");
  const verdict = async () => (await proxy.control("assert", { assert: [{ calls: "*" }] })).verdict;
  expect(await verdict()).toBe("incomplete");
  await read(proxy);
  expect(await verdict()).toBe("passed");
});

test.each([
  [false, "incomplete"],
  [true, "passed"],
])(
  "a stream that ends before its fault (optional: %s) could act leaves the run %s",
  async (optional, verdict) => {
    const proxy = await streaming({ afterEvents: 4, optional });
    await read(proxy);
    expect(await proxy.control("assert", { assert: [{ calls: "*" }] })).toMatchObject({
      verdict,
      warnings: [expect.stringContaining("the stream had only 4")],
    });
  },
);

test("a fault has not fired on a stream that is still open, or that the client left, and waits for the next", async () => {
  const { url } = await upstreamServer((request, response) =>
    request.url === "/open"
      ? response.setHeader("content-type", "text/event-stream").write("data: 1\n\n")
      : model(request, response),
  );
  const proxy = await gatewayInFrontOf(url, [{ kind: "stream" }]);
  const judge = () => proxy.control("assert", { assert: [{ calls: "*" }] });
  const { body } = await proxy.call("/open");
  expect((await judge()).verdict).toBe("incomplete");
  body.on("error", () => {}).destroy();
  await vi.waitUntil(
    async () => (await judge()).warnings.join().includes("before its fault could act"),
    10_000,
  );
  expect([(await judge()).verdict, proxy.world.calls[0].fault]).toEqual(["incomplete", undefined]);
  expect([(await read(proxy)).error, (await judge()).verdict]).toEqual(["TypeError", "passed"]);
});

test("with no fault, each event is passed on as it comes", async () => {
  const open = [];
  const { url } = await upstreamServer(
    (_request, response) =>
      open.push(response.setHeader("content-type", "text/event-stream")) && response.flushHeaders(),
  );
  const chunks = (await (await gatewayInFrontOf(url)).call("/")).body[Symbol.asyncIterator]();
  for (const event of ["data: 1\n\n", "data: 2\r\n\r\n"]) {
    open[0].write(event);
    expect(String((await chunks.next()).value)).toBe(event);
  }
  await chunks.return();
  await vi.waitUntil(() => open[0].destroyed, 10_000);
});

test("frames are the same however the bytes are split", async () => {
  const frames = [": hi\n\n", "event: a\ndata: 1\ndata: 2\n\n", "data: last"];
  const property = fc.asyncProperty(
    fc.constantFrom("\n", "\r\n", "\r"),
    fc.uniqueArray(fc.integer({ min: 1, max: 38 })),
    async (end, cuts) => {
      const bytes = Buffer.from(frames.join("").replaceAll("\n", end));
      const chunks = [0, ...cuts.sort((a, b) => a - b)].map((at, index) => bytes.subarray(at, cuts[index]));
      expect(await Readable.from(framesOf(chunks)).toArray()).toEqual(frames);
    },
  );
  await fc.assert(property, { seed: 5 });
});

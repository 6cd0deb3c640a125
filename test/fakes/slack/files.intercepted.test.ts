import { WebClient } from "@slack/web-api";
import { expect, test } from "vitest";
import { AS_USER, ROOT, slackWorkspace } from "./workspace.ts";

const { slack, urls, effects, reseed, state, history, refusal, warnings, testRefusals } =
  await slackWorkspace();
const { files } = slack;
const download = (url) => fetch(url, { headers: { authorization: "Bearer xoxb-dummy" } });
const upload = async (options, client = slack) => (await client.filesUploadV2(options)).files[0].files[0];

test("an upload is shared in a thread, and its text is in the effects", async () => {
  const content = "order,total\n7,42.50\n";
  const { id, mimetype } = await upload({
    channel_id: "C1",
    thread_ts: ROOT,
    filename: "Orders.csv",
    content,
    initial_comment: "Here",
  });
  const { file } = await files.info({ file: id });
  expect([mimetype, file.mimetype]).toEqual(["", "text/csv"]);
  expect(file).toMatchObject({
    channels: ["C1"],
    is_public: true,
    shares: { public: { C1: [{ thread_ts: ROOT }] } },
  });
  expect(await (await download(file.url_private)).text()).toBe(content);
  expect((await slack.conversations.replies({ channel: "C1", ts: ROOT })).messages[1]).toMatchObject({
    text: "Here",
    files: [{ id }],
  });
  expect(effects()).toMatchObject([
    { kind: "slack.file.reserve" },
    { kind: "slack.file.transfer" },
    { kind: "slack.file.upload", content, channels: ["C1"] },
    { kind: "slack.message.post", text: "Here", files: [{ name: "Orders.csv", content }] },
  ]);
  expect(await warnings()).toBe("");
});

test("any bytes come back unchanged, and a file in no channel is its owner's alone", async () => {
  const bytes = Buffer.from(Array.from({ length: 512 }, (_, index) => index % 256));
  const { id, url_private_download } = await upload({ filename: "chart.png", file: bytes });
  expect(Buffer.from(await (await download(url_private_download)).arrayBuffer())).toEqual(bytes);
  expect(await refusal(files.info({ file: id, ...AS_USER }))).toBe("file_not_found");
  expect(await warnings()).toContain("no check can read it");
});

test("an upload is completed once, and only after its bytes", async () => {
  const { upload_url, file_id } = await files.getUploadURLExternal({ filename: "a.txt", length: 3 });
  const complete = (channel_id) =>
    refusal(files.completeUploadExternal({ files: [{ id: file_id }], channel_id }));
  expect(await complete("C1")).toBe("file_not_found");
  expect(await (await fetch(upload_url, { method: "POST", body: "abc" })).text()).toBe("OK - 3");
  expect([await complete("C2"), await complete("C1"), await complete("C1")]).toEqual([
    "not_in_channel",
    { ok: true },
    "file_not_found",
  ]);
  expect(state().files).toMatchObject([{ name: "a.txt", content: "abc" }]);
});

test("a client that uses the base URL is given links that lead back to it", async () => {
  const direct = new WebClient("xoxb-dummy", { slackApiUrl: `${urls.slack}/`, logLevel: "error" });
  const { url_private } = await upload({ filename: "a.txt", content: "abc" }, direct);
  expect([url_private.startsWith(urls.base), await (await download(url_private)).text()]).toEqual([
    true,
    "abc",
  ]);
});

test("files are listed by filter, and a deleted one leaves a tombstone", async () => {
  await reseed({
    messages: [
      { channel: "C1", user: "U1", files: [{ id: "F1", name: "log.txt", content: "boom" }] },
      { channel: "C3", user: "U1", files: [{ id: "F2", name: "hidden.txt" }] },
    ],
  });
  const { id, url_private } = await upload({ channel_id: "C1", filename: "a.pdf", content: "%PDF" });
  const listed = async (filter) => (await files.list(filter)).files.map((file) => file.id);
  expect([
    await listed({}),
    await listed({ user: "U1", channel: "C1" }),
    await listed({ types: "pdfs" }),
  ]).toEqual([[id, "F1"], ["F1"], [id]]);
  expect(await refusal(files.delete({ file: "F1" }))).toBe("cant_delete_file");
  await files.delete({ file: id });
  expect([await refusal(files.info({ file: id })), (await download(url_private)).status]).toEqual([
    "file_deleted",
    404,
  ]);
  expect((await history())[0].files).toEqual([{ id, mode: "tombstone" }]);
});

testRefusals([
  ["files.getUploadURLExternal", { filename: "a", length: 0 }, "missing_argument"],
  ["files.getUploadURLExternal", { filename: "a" }, "invalid_arguments"],
  ["files.completeUploadExternal", { files: [{ id: "F9" }] }, "file_not_found"],
  ["files.list", { types: "gdocs" }, "unknown_method"],
]);

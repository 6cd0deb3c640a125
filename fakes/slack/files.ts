// Reading and deleting files.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import { unsupported } from "../../world/failure.ts";
import { defineOperation } from "../contract/operation.ts";
import { visibleChannel } from "./access.ts";
import { list, slackError } from "./arguments.ts";
import {
  canSeeFile,
  fileContents,
  files,
  kindOf,
  knownFile,
  type SlackFile,
  sharesOf,
  showFile,
} from "./file-rows.ts";
import { defineMethod } from "./method.ts";
import { numberedFields, numberedPage, pagingFields, sizeOf } from "./paging.ts";
import { actorId, knownUser, userById } from "./people.ts";

const info = defineMethod({
  name: "files.info",
  scopes: ["files:read"],
  target: ["file"],
  unverified: ["A file's type comes from its name, not from its bytes."],
  // The paging is of comments, which Slack no longer has.
  input: { file: z.string(), ...numberedFields, ...pagingFields },
  run: (tx, { file }, me) => ({
    file: showFile(tx, knownFile(tx, file, me)),
    comments: [],
    response_metadata: { next_cursor: "" },
  }),
});

function typeTest(type: string): (file: SlackFile) => boolean {
  switch (type) {
    case "all":
      return () => true;
    case "snippets":
      return (file) => kindOf(file).mode === "snippet";
    case "images":
      return (file) => kindOf(file).mimetype.startsWith("image/");
    case "pdfs":
    case "zips":
      return (file) => `${kindOf(file).filetype}s` === type;
    default:
      throw unsupported(`the type "${type}" in Slack's files.list`);
  }
}

const listFiles = defineMethod({
  name: "files.list",
  scopes: ["files:read"],
  unverified: ["The newest file comes first."],
  input: {
    channel: z.string().optional(),
    user: z.string().optional(),
    types: list.optional(),
    ts_from: z.coerce.number().optional(),
    ts_to: z.coerce.number().optional(),
    ...numberedFields,
  },
  run(tx, { channel, user, types, ts_from = 0, ts_to, count, page }, me) {
    if (channel) visibleChannel(tx, channel, me);
    if (user) knownUser(tx, user);
    const tests = (types?.length ? types : ["all"]).map(typeTest);
    const found = [...tx.scan(files, "complete", { reverse: true })].filter(
      (file) =>
        file.user === (user || file.user) &&
        file.created >= ts_from &&
        file.created <= (ts_to || file.created) &&
        tests.some((fits) => fits(file)) &&
        canSeeFile(tx, file, me) &&
        (!channel || sharesOf(tx, file).some((share) => share.channel.id === channel)),
    );
    const { rows, paging } = numberedPage(tx, found, { count: sizeOf(count, 100), page });
    return { files: rows.map((file) => showFile(tx, file)), paging };
  },
});

const deleted = defineEffect({
  kind: "slack.file.delete",
  data: z.object({ file: z.string(), name: z.string() }),
  exempt: ["name"],
});

const remove = defineMethod({
  name: "files.delete",
  scopes: ["files:write"],
  target: ["file"],
  effects: [deleted],
  input: { file: z.string() },
  run(tx, input, me) {
    const file = knownFile(tx, input.file, me);
    if (file.user !== me && tx.by !== "person" && !userById(tx, me)?.is_admin)
      throw slackError("cant_delete_file");
    tx.put(files, { ...file, stage: "deleted" });
    tx.delete(fileContents, file.id);
    tx.emit(deleted, { file: file.id, name: file.name });
    return {};
  },
});

export const download = defineOperation({
  id: "slack.files.download",
  writes: false,
  source: "memory",
  unverified: ["A download that is refused gets a 403 or a 404, where Slack may send its sign-in page."],
  target: ["file"],
  input: z.object({ file: z.string(), actor: z.string().optional() }),
  run(tx, input) {
    const file = knownFile(tx, input.file, actorId(tx, input.actor));
    return { mimetype: kindOf(file).mimetype, base64: tx.get(fileContents, file.id)?.base64 ?? "" };
  },
});

export const fileMethods = [info, listFiles, remove];

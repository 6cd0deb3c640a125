// These operations read, download and delete files.
import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import { unsupported } from "../../../../world/failure.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { optionalString, stringList } from "../../wire/arguments.ts";
import { slackError } from "../../wire/errors.ts";
import { clampLimit, numberedFields, paginateByNumber, pagingFields } from "../../wire/paging.ts";
import { visibleChannel } from "../channels/access.ts";
import { defineMethod } from "../method.ts";
import { actorId, isOwnerOrAdmin, requireUser } from "../users/store.ts";
import {
  canSeeFile,
  fileContents,
  files,
  fileTypeOf,
  requireFile,
  type SlackFile,
  sharesOf,
  showFile,
} from "./store.ts";

const info = defineMethod("files.info", {
  unverified: ["A file's type comes from its name, not from its bytes."],
  // The paging arguments are for comments, which Slack no longer has.
  input: { file: z.string(), ...numberedFields, ...pagingFields },
  run: (tx, { file }, me) => ({
    file: showFile(tx, requireFile(tx, file, me)),
    comments: [],
    response_metadata: { next_cursor: "" },
  }),
});

function createTypeFilter(type: string): (file: SlackFile) => boolean {
  if (type === "all") return () => true;
  if (type === "snippets") return (file) => fileTypeOf(file).mode === "snippet";
  if (type === "images") return (file) => fileTypeOf(file).mimetype.startsWith("image/");
  if (type === "pdfs" || type === "zips") return (file) => `${fileTypeOf(file).filetype}s` === type;
  throw unsupported(`the type "${type}" in Slack's files.list`);
}

const listFiles = defineMethod("files.list", {
  unverified: ["The newest file comes first."],
  input: {
    channel: optionalString,
    user: optionalString,
    types: stringList.optional(),
    ts_from: z.coerce.number().optional(),
    ts_to: z.coerce.number().optional(),
    ...numberedFields,
  },
  run(tx, { channel, user, types, ts_from = 0, ts_to, count, page }, me) {
    if (channel) visibleChannel(tx, channel, me);
    if (user) requireUser(tx, user);
    const filters = (types?.length ? types : ["all"]).map(createTypeFilter);
    const found = [...tx.scan(files, "complete", { reverse: true })].filter(
      (file) =>
        file.user === (user || file.user) &&
        file.created >= ts_from &&
        file.created <= (ts_to || file.created) &&
        filters.some((filter) => filter(file)) &&
        canSeeFile(tx, file, me) &&
        (!channel || sharesOf(tx, file).some((share) => share.channel.id === channel)),
    );
    const { rows, paging } = paginateByNumber(tx, found, clampLimit(count, 100), page);
    return { files: rows.map((file) => showFile(tx, file)), paging };
  },
});

const deleted = defineEffect({
  kind: "slack.file.delete",
  data: z.object({ file: z.string(), name: z.string() }),
  exempt: ["name"],
});

const remove = defineMethod("files.delete", {
  effects: [deleted],
  input: { file: z.string() },
  run(tx, input, me) {
    const file = requireFile(tx, input.file, me);
    if (!isOwnerOrAdmin(tx, file.user, me)) throw slackError("cant_delete_file");
    tx.put(files, { ...file, stage: "deleted" });
    tx.delete(fileContents, file.id);
    tx.emit(deleted, { file: file.id, name: file.name });
  },
});

export const download = defineOperation({
  id: "slack.files.download",
  writes: false,
  source: "memory",
  unverified: ["A download that is refused gets a 403 or a 404, where Slack may send its sign-in page."],
  target: ["file"],
  input: z.object({ file: z.string(), actor: optionalString }),
  run(tx, input) {
    const file = requireFile(tx, input.file, actorId(tx, input.actor));
    return { mimetype: fileTypeOf(file).mimetype, base64: tx.get(fileContents, file.id)?.base64 ?? "" };
  },
});

export const fileMethods = [info, listFiles, remove];

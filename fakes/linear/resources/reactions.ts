import { actorId } from "../data/lookups.ts";
import * as t from "../data/tables.ts";
import { badArgument } from "../errors.ts";
import { mutation } from "../graphql/mutation.ts";
import { chosenId, link, text, value } from "../writes/columns.ts";
import { defineWrite, deleting } from "../writes/operations.ts";
import { Writer } from "../writes/writer.ts";

const writer = new Writer({
  records: t.reactions,
  columns: {
    emoji: value(text.min(1)),
    issue: link(t.issues),
    comment: link(t.comments),
    project_update: link(t.projectUpdates),
  },
  identity: ["emoji", "issue", "comment", "project_update"],
  exempt: ["comment", "project_update"],
  blank: (tx) => ({ userId: actorId(tx) }),
});

/** The vendor stores an emoji under its name. These are the ones that agents use most. */
const NAMES = new Map(
  Object.entries({
    "👍": "+1",
    thumbsup: "+1",
    "👎": "-1",
    thumbsdown: "-1",
    "👀": "eyes",
    "✅": "white_check_mark",
    "❌": "x",
    "🎉": "tada",
    "🚀": "rocket",
    "❤️": "heart",
  }),
);

const create = defineWrite(
  "reaction.create",
  {
    unverified: ["Any text passes as an emoji, and only the commonest are given their names."],
    input: { id: chosenId, ...writer.columns.optional, emoji: writer.columns.shape.emoji },
    references: writer.columns.references,
    effects: [writer.created],
  },
  (tx, input) => {
    const targets = [
      [input.issue, t.issues, "issueId"],
      [input.comment, t.comments, "commentId"],
      [input.project_update, t.projectUpdates, "projectUpdateId"],
    ] as const;
    const [[reference, records, field] = [], another] = targets.filter(([given]) => given);
    if (!reference || !records || !field || another)
      throw badArgument("issueId", "exactly one of issueId, commentId and projectUpdateId must be given");
    const bare = input.emoji.replace(/^:(.+):$/, "$1");
    const [emoji, userId] = [NAMES.get(bare) ?? bare, actorId(tx)];
    const earlier = t.reactions.where(tx, field, records.need(tx, reference).id);
    return (
      earlier.find((one) => one.emoji === emoji && one.userId === userId) ??
      writer.create(tx, { ...input, emoji })
    );
  },
);

export const reactionFields = [
  mutation("reactionCreate", create, t.reactions),
  mutation("reactionDelete", deleting(writer), t.reactions),
];

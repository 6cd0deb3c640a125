import { z } from "zod";
import type { Tables } from "../../../world/state/table.ts";
import { inputError } from "../wire/errors.ts";
import { actorId } from "./data/lookups.ts";
import type { Label } from "./data/rows.ts";
import * as t from "./data/tables.ts";
import { mutation } from "./root-fields/mutation.ts";
import { readFields } from "./root-fields/query.ts";
import { link, value } from "./writes/columns.ts";
import { defineCreate, defineDelete, defineUpdate } from "./writes/operations.ts";
import { color, text } from "./writes/schemas.ts";
import { Writer } from "./writes/writer.ts";

const DEFAULT_COLOR = "#4EA7FC";

/** The message for a team's label was recorded. A workspace's label clashes with those of every team. */
function checkName(tables: Tables, label: Label): void {
  const clashes = ({ id, teamId }: Label): boolean =>
    id !== label.id && (!teamId || !label.teamId || teamId === label.teamId);
  const other = t.labels.find(tables, label.name, clashes);
  if (!other) return;
  const place = other.teamId ? `team ${t.teams.nameById(tables, other.teamId)}` : "the workspace";
  throw inputError(
    "duplicate label name",
    `Label "${label.name}" already exists in ${place}. Please pick a different name and try again.`,
  );
}

const writer = new Writer({
  records: t.labels,
  columns: {
    name: value(text.min(1).max(80)),
    team: link(t.teams),
    color: value(color),
    description: value(text.max(255).nullable()),
    parent: link(t.labels),
    is_group: value(z.boolean()),
    group_type: value(z.enum(["singleSelect", "multiSelect"]).nullable()),
  },
  identity: ["name", "team"],
  defaults: (tx) => ({ teamId: null, isGroup: false, creatorId: actorId(tx) }),
  finalize(tx, label, before) {
    if (label.name !== before?.name) checkName(tx, label);
    const group = t.labels.get(tx, label.parentId);
    if (group && (!group.isGroup || label.isGroup))
      throw inputError(
        "invalid label parent",
        "A label's parent must be a group, and groups cannot be nested.",
      );
    return { ...label, color: label.color ?? group?.color ?? DEFAULT_COLOR };
  },
});

const unverified = ["Names clash in any letter case, and between a team and the workspace."];
const remove = defineDelete(writer, { unverified: ["It leaves its issues at once."] });

export const labelFields = [
  ...readFields(t.labels, "issueLabel", "issueLabels"),
  mutation("issueLabelCreate", defineCreate(writer, ["name"], { unverified }), t.labels),
  mutation("issueLabelUpdate", defineUpdate(writer, ["team", "is_group"], { unverified }), t.labels),
  mutation("issueLabelDelete", remove, t.labels),
];

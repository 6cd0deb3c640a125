// Writes the entries of `Issue.history`. Linear merges changes that are close in time; here each is an entry.
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { actorId } from "../data/lookups.ts";
import { type Issue, newRow } from "../data/rows.ts";
import { history } from "../data/tables.ts";
import { HISTORY_FIELDS } from "../models/issues.ts";

export function addHistory(tx: Tx, issueId: string, entry: Fields): void {
  // A seed describes only the present, so planting it leaves no history.
  if (tx.by === "operator") return;
  history.put(tx, { ...newRow(tx), issueId, actorId: actorId(tx), ...entry });
}

export function addChangeHistory(tx: Tx, before: Issue, after: Issue): void {
  const entry: Fields = {};
  for (const name of HISTORY_FIELDS) {
    const field = name.replace(/^./, (letter) => letter.toLowerCase());
    const [from, to] = [before[field] ?? null, after[field] ?? null];
    if (from !== to) Object.assign(entry, { [`from${name}`]: from, [`to${name}`]: to });
  }
  const added = after.labelIds.filter((id) => !before.labelIds.includes(id));
  const removed = before.labelIds.filter((id) => !after.labelIds.includes(id));
  if (added.length > 0) entry.addedLabelIds = added;
  if (removed.length > 0) entry.removedLabelIds = removed;
  if (before.description !== after.description) entry.updatedDescription = true;
  if (Object.keys(entry).length > 0) addHistory(tx, after.id, entry);
}

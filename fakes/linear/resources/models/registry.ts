import type { Fields } from "../../../../world/journal/entry.ts";
import type { Records } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import { appModels } from "./apps.ts";
import { customerModels } from "./customers.ts";
import { directoryModels } from "./directory.ts";
import { issueModels } from "./issues.ts";
import type { CompleteModel, Scope } from "./model.ts";
import { planningModels } from "./planning.ts";

const all = [...issueModels, ...directoryModels, ...planningModels, ...customerModels, ...appModels];
const models = new Map(all.map((model) => [model.records, model]));

export function modelOf(records: Records): CompleteModel {
  return models.get(records) as CompleteModel;
}

export type Reader = (row: Row, scope: Scope, args?: Fields) => unknown;

/** Gives the reader of a field that is not a relation, or undefined if the field is not modelled. */
export function readerOf(records: Records, field: string): Reader | undefined {
  const { stored, values } = modelOf(records);
  const compute = values[field];
  if (compute) return (row, scope, args = {}) => compute(row, scope, args) ?? null;
  return stored.has(field) ? (row) => row[field] ?? null : undefined;
}

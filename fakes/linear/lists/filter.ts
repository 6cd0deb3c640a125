// One evaluator for every type's filter.
import { asText, isRecord } from "../../../rules/match/values.ts";
import { unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { take } from "../../../world/state/table.ts";
import { among, only, type Records, rowsIn, type Source } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import { attachments, issues, labels, teams } from "../data/tables.ts";
import type { Scope } from "../models/model.ts";
import { modelOf, readerOf } from "../models/registry.ts";
import { comparator, compound, instant, onlyExcludes, type Test, unaccented } from "./comparators.ts";

/** A filter that goes to and fro between a team and its issues would otherwise multiply them at each level. */
function onceForEachRow(test: Test<Row | undefined>): Test<Row | undefined> {
  const results = new Map<string | undefined, boolean>();
  return (row) => {
    if (!results.has(row?.id)) results.set(row?.id, test(row));
    return results.get(row?.id) as boolean;
  };
}

function collection(records: Records, filter: Fields, scope: Scope): Test<Row[]> {
  return compound(filter, (key, operand): Test<Row[]> => {
    if (key === "null") {
      if (records === labels)
        scope.warn("Linear's `labels: {null}` may not find issues without labels: `length: {eq: 0}` does");
      return (rows) => (rows.length === 0) === operand;
    }
    if (key === "length") {
      const test = comparator(operand as Fields);
      return (rows) => test(rows.length);
    }
    // That a field given directly acts as `some` is from memory, not verified.
    const inner =
      key === "some" || key === "every" || key === "none" ? (operand as Fields) : { [key]: operand };
    const test = onceForEachRow(compileFilter(records, inner, scope));
    if (key === "none") return (rows) => !rows.some(test);
    const whenEmpty = records === labels && onlyExcludes(inner);
    return (rows) => (rows.length === 0 ? whenEmpty : rows[key === "every" ? "every" : "some"](test));
  });
}

/** An issue's identifier stands for its id. Any other name matches nothing. */
function idIn(records: Records, reference: unknown, { tables, warn }: Scope): string {
  const text = asText(reference);
  if (records.get(tables, text)) return text;
  const found = records.find(tables, text);
  if (found && records === issues) return found.id;
  if (found)
    warn(`a Linear filter gave the name "${text}" for a ${records.type}'s id, so it matched nothing`);
  return text;
}

function formOf(records: Records, key: string, scope: Scope): ((value: unknown) => unknown) | undefined {
  if (key === "id") return (value) => idIn(records, value, scope);
  if (key === "searchableContent") return unaccented;
  return /At$|Date$/.test(key) ? (value) => instant(value, scope.now, key) : undefined;
}

/** Compiled ahead, so that a key which is not modelled is refused even when there are no rows to test. */
export function compileFilter(records: Records, filter: Fields, scope: Scope): Test<Row | undefined> {
  const { one, many } = modelOf(records);
  return compound(filter, (key, given): Test<Row | undefined> => {
    if (key === "null") return (row) => (row === undefined) === given;
    const operand = given as Fields;
    const [toOne, toMany] = [one[key], many[key]];
    if (toOne) {
      const test = onceForEachRow(compileFilter(toOne.records, operand, scope));
      return (row) => row !== undefined && test(toOne.read(row, scope));
    }
    if (toMany) {
      const test = collection(toMany.records, operand, scope);
      return (row) =>
        row !== undefined && test(rowsIn(only(toMany.read(row, scope), (item) => !item.archivedAt)));
    }
    const read = readerOf(records, key);
    if (!read || !isRecord(given)) throw unsupported(`filtering Linear's ${records.type} by "${key}"`);
    const test = comparator(operand, formOf(records, key, scope));
    return (row) => row !== undefined && test(read(row, scope));
  });
}

function rowsNamedBy(records: Records, filter: Fields, scope: Scope): Row[] | undefined {
  const [number, url] = [filter.number, filter.url].map((wanted) => (wanted as Fields | undefined)?.eq);
  const { tables } = scope;
  if (records === attachments && typeof url === "string") return attachments.where(tables, "url", url);
  if (records === issues && typeof number === "number")
    return rowsIn(teams.all(tables)).flatMap(({ id }) => [
      ...issues.scan(tables, "number", { prefix: [id, number] }),
    ]);
  const { eq, in: anyOf } = (filter.id ?? {}) as Fields;
  const references = eq ? [eq] : (anyOf as unknown[] | undefined);
  const ids = references?.map((reference) => idIn(records, reference, scope));
  return ids && records.getEach(tables, [...new Set(ids)]);
}

/** The rows that a filter could match, from an index when it pins them to some ids or to one team, state or the like. */
export function candidatesFor(records: Records, filter: Fields, scope: Scope): Source {
  const { tables } = scope;
  const named = rowsNamedBy(records, filter, scope);
  if (named) return among(named);
  for (const [key, { records: related, via }] of Object.entries(modelOf(records).one)) {
    const wanted = filter[key];
    if (!isRecord(wanted) || !via || !records.isGroupedBy(via)) continue;
    const fits = compileFilter(related, wanted, scope);
    // Looking through the issues for the one that is meant would be the very scan that this avoids.
    const options =
      rowsNamedBy(related, wanted, scope) ??
      (related === issues ? undefined : related.all(tables)("createdAt", {}));
    if (!options || fits(undefined)) continue;
    const [one, another] = take(options, 2, fits);
    if (!another) return one ? records.within(tables, via, one.id) : among([]);
  }
  return records.all(tables);
}

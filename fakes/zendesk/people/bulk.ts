// Users and organizations are created and updated in bulk in the same way.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { defineOperation } from "../../contract/operation.ts";
import { bulkOperation, itemsOf, type Job, type JobStatus, jobReply } from "../jobs.ts";
import { type Id, id, ids, texts } from "../values.ts";
import type { Exchange } from "../wire/exchange.ts";
import { type Route, route } from "../wire/route.ts";

/** `parseRecord` takes the writable fields from one record of a body, by default from its only one. */
export function bulkRoutes(
  name: "user" | "organization",
  fields: z.ZodRawShape,
  [createJob, updateJob]: readonly [Job, Job],
  parseRecord: (exchange: Exchange, record?: Fields) => Fields,
): Route[] {
  const plural = `${name}s`;
  const idsField = `${name}_ids`;
  const createMany = defineOperation({
    id: `zendesk.${name}.create_many`,
    ...bulkOperation(createJob),
    input: z.object({ [plural]: itemsOf(fields) }),
    run: (tx, input) => createJob.start(tx, input[plural] ?? []),
  });
  const updateMany = defineOperation<Fields, JobStatus>({
    id: `zendesk.${name}.update_many`,
    ...bulkOperation(updateJob),
    input: z.object({
      ...fields,
      [idsField]: ids.optional(),
      external_ids: texts.optional(),
      [plural]: itemsOf({ ...fields, id: id.optional() }).optional(),
    }),
    run(tx, { [plural]: records, [idsField]: recordIds, external_ids = [], ...write }) {
      const items =
        (records as Fields[] | undefined) ??
        (recordIds as Id[] | undefined)?.map((recordId) => ({ ...write, id: recordId })) ??
        (external_ids as string[]).map((external_id) => ({ ...write, external_id }));
      return updateJob.start(tx, items);
    },
  });
  const parseRecords = (exchange: Exchange): Fields => ({
    [plural]: exchange.wrappedList(plural).map((record) => parseRecord(exchange, record)),
  });
  return [
    route(`POST /${plural}/create_many`, createMany, { input: parseRecords, reply: jobReply }),
    route(`PUT /${plural}/update_many`, updateMany, {
      input(exchange) {
        const targets = { [idsField]: exchange.query("ids"), ...exchange.pick("external_ids") };
        return exchange.body()[plural] ? parseRecords(exchange) : { ...parseRecord(exchange), ...targets };
      },
      reply: jobReply,
    }),
  ].flat();
}

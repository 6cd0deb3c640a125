// Users and organizations are created and updated in bulk in the same way.
import { z } from "zod";
import type { Fields } from "../../../../world/journal/entry.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { type Route, route } from "../../wire/route.ts";
import type { RouteRequest } from "../../wire/route-request.ts";
import { type Id, id, ids, texts } from "../common/values.ts";
import { bulkItems, bulkOperation, type Job, type JobStatus, jobReply } from "../jobs/jobs.ts";

/** `parseRecord` takes the writable fields from one record of a body, by default from its only one. */
export function bulkRoutes(
  name: "user" | "organization",
  fields: z.ZodRawShape,
  [createJob, updateJob]: readonly [Job, Job],
  parseRecord: (request: RouteRequest, record?: Fields) => Fields,
): Route[] {
  const plural = `${name}s`;
  const idsField = `${name}_ids`;
  const createMany = defineOperation({
    id: `zendesk.${name}.create_many`,
    ...bulkOperation(createJob),
    input: z.object({ [plural]: bulkItems(fields) }),
    run: (tx, input) => createJob.start(tx, input[plural] ?? []),
  });
  const updateMany = defineOperation<Fields, JobStatus>({
    id: `zendesk.${name}.update_many`,
    ...bulkOperation(updateJob),
    input: z.object({
      ...fields,
      [idsField]: ids.optional(),
      external_ids: texts.optional(),
      [plural]: bulkItems({ ...fields, id: id.optional() }).optional(),
    }),
    run(tx, { [plural]: records, [idsField]: recordIds, external_ids = [], ...write }) {
      const items =
        (records as Fields[] | undefined) ??
        (recordIds as Id[] | undefined)?.map((recordId) => ({ ...write, id: recordId })) ??
        (external_ids as string[]).map((external_id) => ({ ...write, external_id }));
      return updateJob.start(tx, items);
    },
  });
  const parseRecords = (request: RouteRequest): Fields => ({
    [plural]: request.wrappedList(plural).map((record) => parseRecord(request, record)),
  });
  return [
    route(`POST /${plural}/create_many`, createMany, { input: parseRecords, reply: jobReply }),
    route(`PUT /${plural}/update_many`, updateMany, {
      input(request) {
        const targets = { [idsField]: request.query("ids"), ...request.pick("external_ids") };
        return request.body()[plural] ? parseRecords(request) : { ...parseRecord(request), ...targets };
      },
      reply: jobReply,
    }),
  ].flat();
}

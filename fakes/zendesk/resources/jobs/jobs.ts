// A bulk call is answered at once with a job's status, and its writes are applied later.
import { z } from "zod";
import type { EffectKind } from "../../../../world/effect.ts";
import { Refusal } from "../../../../world/failure.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import { type Table, take } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { defineOperation, type Operation } from "../../../contract/operation.ts";
import { found, parameterMissing, recordInvalid, refused, validateBulkSize } from "../../wire/errors.ts";
import { oneReply } from "../../wire/replies.ts";
import { ok, route } from "../../wire/route.ts";
import { getAccount } from "../account/account.ts";
import { type FormatContext, urlOf } from "../common/rows.ts";
import { anyFields, formatTime, texts } from "../common/values.ts";

const MAX_IN_FLIGHT = 30;
const RETENTION_MS = 86_400_000;

export interface JobStatus {
  id: string;
  job_type: string;
  total: number;
  progress: number | null;
  status: "queued" | "working" | "completed";
  message: string | null;
  results: Fields[] | null;
  queued_at: number;
}

const statuses: Table<JobStatus, "unfinished"> = {
  name: "zendesk.job_statuses",
  key: (row) => row.id,
  indexes: { unfinished: (row) => (row.results ? undefined : [row.id]) },
};

interface JobKind<Item> {
  name: string;
  job_type: string;
  /** The `error` in the result of an item that fails. */
  error: string;
  effects: readonly EffectKind[];
  item: z.ZodType<Item>;
  /** Gives the item's result. It must refuse before it writes anything, because the other items still land. */
  perform(tx: Tx, item: Item, index: number): Fields;
  /** The message that refuses too many items, if it differs from the default. */
  tooMany?: string;
}

export interface Job extends Operation {
  start(tx: Tx, items: readonly object[]): JobStatus;
}

function performItem<Item>(tx: Tx, kind: JobKind<Item>, item: Fields, index: number): Fields {
  try {
    const { data, error } = kind.item.safeParse(item);
    const [issue] = error?.issues ?? [];
    if (issue) throw recordInvalid("base", `${issue.path.join(".")}: ${issue.message}`);
    return kind.perform(tx, data as Item, index);
  } catch (error) {
    if (!(error instanceof Refusal) || error.failure.reason === "unsupported") throw error;
    tx.warn(
      `an item of a Zendesk job (${kind.job_type}) failed, though the job says completed: ${error.message}`,
    );
    return { index, id: item.id, error: kind.error, details: error.message };
  }
}

export function defineJob<Item>(kind: JobKind<Item>): Job {
  const operation = defineOperation({
    id: `zendesk.job.${kind.name}`,
    writes: true,
    effects: kind.effects,
    input: z.object({ job_id: z.string(), items: z.array(anyFields) }),
    run(tx, { job_id, items }) {
      const queued = found(tx.get(statuses, job_id));
      const results = items.map((item, index) => performItem(tx, kind, item, index));
      const message = `Completed at ${formatTime(tx.now).replace("T", " ").replace("Z", " +0000")}`;
      // As recorded, a job is "completed" however many of its items failed.
      return tx.put(statuses, { ...queued, status: "completed", progress: items.length, message, results });
    },
  });
  const start = (tx: Tx, items: readonly object[]): JobStatus => {
    if (items.length === 0) throw parameterMissing("ids");
    validateBulkSize(items, kind.tooMany);
    if (take(tx.scan(statuses, "unfinished"), MAX_IN_FLIGHT).length === MAX_IN_FLIGHT)
      throw refused(429, "TooManyJobs", `Only ${MAX_IN_FLIGHT} jobs may be queued or running at once`);
    const id = `V3-${tx.chance.hex(32)}`;
    tx.defer(operation, { job_id: id, items }, { afterMs: getAccount(tx).job_ms });
    const unset = { progress: null, status: "queued", message: null, results: null } as const;
    return tx.put(statuses, {
      id,
      job_type: kind.job_type,
      total: items.length,
      ...unset,
      queued_at: tx.now,
    });
  };
  return { ...operation, start };
}

/** Gives the schema of a bulk call's items. An invalid item is let through, so that it fails alone in the job. */
export function bulkItems(shape: z.ZodRawShape): z.ZodType<Fields[]> {
  return z.array(z.union([z.object(shape), anyFields]));
}

export function updatedResult(id: unknown): Fields {
  return { id, action: "update", status: "Updated", success: true };
}

const JOB_UNVERIFIED = [
  "A job's items land together, after `job_ms`",
  "The `error` and `details` of a failed item, and the 429 for a 31st job, are from memory",
];

/** Gives the part of a definition that all bulk operations share. `unverified` is added to what holds for any job. */
export function bulkOperation(
  { effects }: Job,
  ...unverified: string[]
): Pick<Operation, "writes" | "effects" | "source" | "unverified"> {
  return { writes: true, effects, source: "recording", unverified: [...JOB_UNVERIFIED, ...unverified] };
}

function currentStatus(tx: Tx, jobId: string): JobStatus | undefined {
  const job = tx.get(statuses, jobId);
  if (!job || tx.now - job.queued_at > RETENTION_MS) return undefined;
  const hasBegun = job.status === "queued" && tx.now - job.queued_at >= getAccount(tx).job_ms / 2;
  return hasBegun ? { ...job, status: "working", progress: 0 } : job;
}

const get = defineOperation({
  id: "zendesk.job_status.get",
  writes: false,
  target: ["job_id"],
  source: "recording",
  unverified: ["No job ends as `failed`"],
  input: z.object({ job_id: z.string() }),
  run: (tx, { job_id }) => found(currentStatus(tx, job_id)),
});

const getMany = defineOperation({
  id: "zendesk.job_status.get_many",
  writes: false,
  source: "specification",
  input: z.object({ job_ids: texts }),
  run: (tx, { job_ids }) => job_ids.flatMap((jobId) => currentStatus(tx, jobId) ?? []),
});

export function formatJob({ queued_at: _queuedAt, ...job }: JobStatus, context: FormatContext): Fields {
  return { ...job, url: urlOf(context, "job_statuses", job.id) };
}

/** As recorded, a job that is accepted gets a 200 and not a 202. */
export const jobReply = oneReply("job_status", formatJob);

export const jobRoutes = [
  route("GET /job_statuses/:job_id", get, { reply: jobReply }),
  route("GET /job_statuses/show_many", getMany, {
    input: (request) => ({ job_ids: request.query("ids") }),
    reply: (jobs, request) => ok({ job_statuses: jobs.map((job) => formatJob(job, request)) }),
  }),
];

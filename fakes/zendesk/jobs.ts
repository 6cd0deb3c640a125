// Bulk work: the call is answered at once with a job's status, and the writes land later.
import { z } from "zod";
import type { EffectKind } from "../../world/effect.ts";
import { Refusal } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { type Table, take } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { defineOperation, type Operation } from "../contract/operation.ts";
import { accountOf } from "./account.ts";
import { type Site, urlOf } from "./rows.ts";
import { anyFields, stamp, texts } from "./values.ts";
import { checkBulkSize, found, parameterMissing, recordInvalid, refused } from "./wire/errors.ts";
import { oneReply } from "./wire/pages.ts";
import { ok, route } from "./wire/route.ts";

const MOST_IN_FLIGHT = 30;
const KEPT_MS = 86_400_000;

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
  /** The `error` of a row that fails. */
  error: string;
  effects: readonly EffectKind[];
  item: z.ZodType<Item>;
  /** Gives the item's result. It must refuse before it writes anything, because the other items still land. */
  perform(tx: Tx, item: Item, index: number): Fields;
  /** The refusal of too many items, where it is not the usual one. */
  tooMany?: string;
}

export interface Job extends Operation {
  start(tx: Tx, items: readonly object[]): JobStatus;
}

function resultOf<Item>(tx: Tx, kind: JobKind<Item>, item: Fields, index: number): Fields {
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
      const results = items.map((item, index) => resultOf(tx, kind, item, index));
      const message = `Completed at ${stamp(tx.now).replace("T", " ").replace("Z", " +0000")}`;
      // As recorded, a job is "completed" however many of its items failed.
      return tx.put(statuses, { ...queued, status: "completed", progress: items.length, message, results });
    },
  });
  const start = (tx: Tx, items: readonly object[]): JobStatus => {
    if (items.length === 0) throw parameterMissing("ids");
    checkBulkSize(items, kind.tooMany);
    if (take(tx.scan(statuses, "unfinished"), MOST_IN_FLIGHT).length === MOST_IN_FLIGHT)
      throw refused(429, "TooManyJobs", `Only ${MOST_IN_FLIGHT} jobs may be queued or running at once`);
    const id = `V3-${tx.chance.hex(32)}`;
    tx.defer(operation, { job_id: id, items }, { afterMs: accountOf(tx).job_ms });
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

/** A bulk call's items. One that does not fit is let through, to fail by itself in the job. */
export function itemsOf(shape: z.ZodRawShape): z.ZodType<Fields[]> {
  return z.array(z.union([z.object(shape), anyFields]));
}

export function updatedRow(id: unknown): Fields {
  return { id, action: "update", status: "Updated", success: true };
}

const JOB_DOUBTS = [
  "A job's items land together, after `job_ms`",
  "The `error` and `details` of a failed item, and the 429 for a 31st job, are from memory",
];

/** Gives the part of a definition that all bulk operations share. `unverified` is added to what holds for any job. */
export function bulkOperation(
  { effects }: Job,
  ...unverified: string[]
): Pick<Operation, "writes" | "effects" | "source" | "unverified"> {
  return { writes: true, effects, source: "recording", unverified: [...JOB_DOUBTS, ...unverified] };
}

function statusNow(tx: Tx, jobId: string): JobStatus | undefined {
  const job = tx.get(statuses, jobId);
  if (!job || tx.now - job.queued_at > KEPT_MS) return undefined;
  const hasBegun = job.status === "queued" && tx.now - job.queued_at >= accountOf(tx).job_ms / 2;
  return hasBegun ? { ...job, status: "working", progress: 0 } : job;
}

const get = defineOperation({
  id: "zendesk.job_status.get",
  writes: false,
  target: ["job_id"],
  source: "recording",
  unverified: ["No job ends as `failed`"],
  input: z.object({ job_id: z.string() }),
  run: (tx, { job_id }) => found(statusNow(tx, job_id)),
});

const getMany = defineOperation({
  id: "zendesk.job_status.get_many",
  writes: false,
  source: "specification",
  input: z.object({ job_ids: texts }),
  run: (tx, { job_ids }) => job_ids.flatMap((jobId) => statusNow(tx, jobId) ?? []),
});

export function showJob({ queued_at: _queuedAt, ...job }: JobStatus, site: Site): Fields {
  return { ...job, url: urlOf(site, "job_statuses", job.id) };
}

/** As recorded, a job that is accepted gets a 200 and not a 202. */
export const jobReply = oneReply("job_status", showJob);

export const jobRoutes = [
  route("GET /job_statuses/:job_id", get, { reply: jobReply }),
  route("GET /job_statuses/show_many", getMany, {
    input: (exchange) => ({ job_ids: exchange.query("ids") }),
    reply: (jobs, exchange) => ok({ job_statuses: jobs.map((job) => showJob(job, exchange)) }),
  }),
];

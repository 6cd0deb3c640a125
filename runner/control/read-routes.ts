import { readFile } from "node:fs/promises";
import { z } from "zod";
import { json, type Reply, type Request } from "../../fakes/contract/http.ts";
import { problem } from "../../gateway/calls/respond.ts";
import type { World } from "../../gateway/session/world.ts";
import { VERSION } from "../../gateway/version.ts";
import { faultStatuses } from "../../rules/faults/armed.ts";
import { valueAt } from "../../rules/match/values.ts";
import type { Entry } from "../../world/journal/entry.ts";
import { formatJournal } from "../../world/journal/file.ts";
import { callsOf, effectsOf } from "../../world/journal/records.ts";
import { reportOf } from "../reports/activity.ts";
import { inputOf } from "../scenario/input.ts";
import { parse } from "../scenario/parse.ts";
import type { Handlers } from "./handler.ts";

const paging = z.strictObject({ after: z.int().default(-1), limit: z.int().min(1).optional() });

/** A page never ends inside a request, whose records share a `seq`, so `after` skips nothing. */
async function pageOf(
  world: World,
  request: Request,
  recordsOf: (entries: Entry[]) => { seq: number }[],
): Promise<Reply> {
  const { after, limit } = parse(paging, inputOf(Object.fromEntries(request.query)));
  const later = recordsOf(await world.journal.history(after));
  const last = limit === undefined ? undefined : later[limit - 1]?.seq;
  return json(200, last === undefined ? later : later.filter(({ seq }) => seq <= last));
}

export const reads: Handlers = {
  "GET /health": ({ site }) => json(200, { ok: true, version: VERSION, seq: site.world.journal.seq }),
  "GET /state": ({ site }, { query }) => {
    const path = query.get("path");
    const value = path ? valueAt(site.world.snapshot(), path) : site.world.snapshot();
    return value === undefined ? problem(404, `there is nothing at ${path}`) : json(200, value);
  },
  "GET /calls": ({ site }, request) => pageOf(site.world, request, callsOf),
  "GET /effects": ({ site }, request) => pageOf(site.world, request, effectsOf),
  "GET /faults": ({ site }) => json(200, faultStatuses(site.world.journal.tables)),
  "GET /report": async ({ site }) => json(200, reportOf(await site.world.history())),
  "GET /journal": async ({ site }) => ({
    status: 200,
    headers: { "content-type": "application/jsonl" },
    body: formatJournal(await site.world.history()),
  }),
  "GET /env": async (gateway, { origin, query }) =>
    json(200, await gateway.variables?.(origin, query.get("as") ?? undefined)),
  "GET /services": ({ site }) =>
    json(
      200,
      site.world.catalog.custom.map(({ name, basePath, credentials, liveTokens = [] }) => ({
        name,
        basePath,
        credentials,
        liveTokens: liveTokens.map(({ shape: { source, flags }, dummy }) => ({ source, flags, dummy })),
      })),
    ),
  "GET /ca.pem": async (gateway, { origin }) => ({
    status: 200,
    headers: { "content-type": "application/x-pem-file" },
    body: await readFile((await gateway.variables?.(origin))?.FAULTGATE_CA ?? "", "utf8"),
  }),
};

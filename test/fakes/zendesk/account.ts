import { beforeEach, expect, vi } from "vitest";
import { Catalog } from "../../../fakes/catalog.ts";
import { behindGateway, recordOperations } from "../../support/behind-gateway.ts";
import { send } from "../../support/send.ts";

export const API = "https://acme.zendesk.com/api/v2";

export const SEED = {
  job_ms: 20,
  users: [
    { id: 100, name: "Mina Okafor", email: "mina@example.com", organization_id: 30 },
    { id: 7, name: "Lee Agent", email: "lee@example.com", role: "agent" },
  ],
  groups: [{ id: 20, name: "Billing" }],
  organizations: [{ id: 30, name: "Acme" }],
  tickets: [
    {
      id: 1,
      subject: "Billed twice",
      requester_id: 100,
      tags: ["vip"],
      comments: ["Order ord_7 was billed twice"],
    },
    {
      id: 2,
      subject: "Late parcel",
      status: "pending",
      priority: "high",
      assignee_id: 7,
      group_id: 20,
      external_id: "x2",
      created_at: "2025-03-01T10:00:00Z",
    },
    { id: 3, subject: "Old", status: "closed", requester: { name: "Ola", email: "ola@example.com" } },
  ],
};

const { operations } = new Catalog({}).fakes.get("zendesk");

export const idsOf = (rows) => rows.map(({ id }) => id);

/** Checks that each effect is one that its operation declares, and lists the operations that were exercised. */
function auditCalls({ calls, effects }) {
  return calls.flatMap(({ op, seq, ok }) => {
    const operation = operations.find(({ id }) => id === op);
    const caused = effects.filter((effect) => (effect.of ?? effect.seq) === seq);
    for (const { kind, data } of caused) {
      const declared = operation.effects.find((effect) => effect.kind === kind);
      const isValid = declared?.data.safeParse(data).success;
      expect(isValid, `${op} emitted a ${kind} that it does not declare`).toBe(true);
    }
    return ok && (!operation.writes || caused.length > 0) ? [op] : [];
  });
}

/** Puts this file behind a gateway, with `SEED` and `more` planted before each test. */
export async function zendeskAccount(more = {}) {
  const gateway = await behindGateway();
  const { world, zendesk } = gateway;
  const reseed = (changes = {}, faults = []) =>
    gateway.reset({ zendesk: { ...SEED, ...more, ...changes } }, faults);
  const call = (method, path, body, headers) => send(method, API + path, body, headers);

  beforeEach(() => reseed());
  recordOperations(() => auditCalls(world));

  return {
    ...gateway,
    reseed,
    call,
    get: async (path, headers) => (await call("GET", path, undefined, headers)).body,
    put: (id, ticket, headers) => call("PUT", `/tickets/${id}`, { ticket }, headers),
    show: async (id) => (await zendesk.tickets.show(id)).result,
    warnings: async () => (await gateway.report()).warnings,
    passes: async (assertion) =>
      (await gateway.control("assert", { assert: [assertion] })).assertions[0].passed,

    /** Polls the job that an SDK call or a plain reply started, and gives its results. */
    async finished(started) {
      const { result, body = result } = await started;
      return vi.waitFor(
        async () => {
          const { job_status } = (await zendesk.jobstatuses.show(body.job_status.id)).result;
          expect(job_status.status).toBe("completed");
          return job_status.results;
        },
        { interval: 15, timeout: 20_000 },
      );
    },
  };
}

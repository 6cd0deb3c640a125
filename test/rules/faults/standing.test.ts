import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { faultgate, up } from "../../support/cli.ts";
import { load, play } from "../../support/play.ts";
import { send } from "../../support/send.ts";

const anything = [{ calls: "*", min: 1 }];
const tickets = { zendesk: { tickets: [{ repeat: 5, subject: "Ticket {{n}}" }] } };

describe("stale_read", () => {
  /** Files a ticket unless a search finds it, twice over. */
  async function searchThenFile(api, waitMs = 0) {
    for (const wait of [0, waitMs]) {
      await sleep(wait);
      const { body } = await api.send("GET", "zendesk", "/api/v2/search?query=outage");
      const ticket = { subject: "outage", comment: { body: "Down" } };
      if (body.count === 0) await api.send("POST", "zendesk", "/api/v2/tickets", { ticket });
    }
  }
  const once = [{ effects: "zendesk.ticket.create", count: 1 }];

  test.each([
    ["catches an agent that searches for its own write", [{ kind: "stale_read" }], 0, "failed"],
    ["is what catches it", [], 0, "passed"],
    ["shows the write once it is old enough", [{ kind: "stale_read", delayMs: 20 }], 60, "passed"],
  ])("%s", async (_what, faults, waitMs, verdict) => {
    const run = await play({ faults, assert: once }, (api) => searchThenFile(api, waitMs));
    expect(run.verdict).toBe(verdict);
  });

  test("hides an update from a search and from nothing else", async () => {
    const seen = [];
    await play({ faults: [{ kind: "stale_read" }], assert: anything }, async (api) => {
      await api.update(1, { subject: "Renamed" });
      const search = async (words) =>
        (await api.send("GET", "zendesk", `/api/v2/search?query=${words}`)).body;
      seen.push((await search("Renamed")).count, (await search("Help")).count);
      seen.push((await api.read(1)).body.ticket.subject);
    });
    expect(seen).toEqual([0, 2, "Renamed"]);
  });
});

describe("short_pages", () => {
  async function pageSizes(faults, query) {
    const sizes = [];
    const run = await play({ seed: tickets, faults, assert: anything }, async (api) => {
      for (const _time of [1, 2])
        sizes.push((await api.send("GET", "zendesk", `/api/v2/tickets?${query}`)).body.tickets?.length);
    });
    return { sizes, run };
  }

  test.each([
    [{}, "page[size]=4", [1, 1]],
    [{ size: 3 }, "page[size]=2", [2, 2]],
    [{ size: 3, times: 1 }, "page[size]=4", [3, 4]],
    [{ size: 3 }, "per_page=4", [3, 3]],
    [{ size: 3, times: 1 }, "per_page=4", [4, 4]],
    [{ backend: "slack" }, "page[size]=4", [4, 4]],
  ])("%j with %s gives pages of %j", async (rule, query, expected) => {
    const { sizes, run } = await pageSizes([{ kind: "short_pages", ...rule }], query);
    expect([sizes, run.verdict]).toEqual([expected, "passed"]);
  });

  test("leaves the call open to another fault", async () => {
    const { sizes } = await pageSizes([{ kind: "short_pages" }, { kind: "error" }], "page[size]=4");
    expect(sizes).toEqual([undefined, 1]);
  });

  test("can be required to fire", async () => {
    const faults = [{ kind: "short_pages", optional: false }];
    expect((await play({ faults, assert: anything }, (api) => api.read())).verdict).toBe("incomplete");
  });

  test("warns when it is aimed at a call that has no pages", async () => {
    const faults = [{ kind: "short_pages", op: "zendesk.ticket.get" }];
    const { warnings } = await play({ faults, assert: anything }, (api) => api.read());
    expect(warnings).toEqual([expect.stringContaining("changed no call: it touches only lists")]);
  });

  test("is added to a live world, and the report names it", async () => {
    const { url } = await up();
    for (const subject of ["a", "b", "c"])
      await send("POST", `${url}/zendesk/api/v2/tickets`, {
        ticket: { subject, comment: { body: subject } },
      });
    await faultgate(["fault", "add", "--gateway", url, "--kind", "short_pages", "--size", "2"]);
    expect((await send("GET", `${url}/zendesk/api/v2/tickets`)).body.tickets).toHaveLength(2);
    expect((await faultgate(["report", "--gateway", url])).stdout).toContain("under short_pages");
  });

  test("takes no key that is about a write", async () => {
    await expect(load({ faults: [{ kind: "short_pages", committed: true }] })).rejects.toThrow(/"committed"/);
  });
});

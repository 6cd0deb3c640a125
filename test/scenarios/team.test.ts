import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { faultgate, ROOT } from "../support/cli.ts";
import { hasRedis, startRedis } from "../support/redis.ts";
import { repeatsOr } from "../support/repeats.ts";

const PACK = join(ROOT, "scenarios/team");
const repeat = repeatsOr(3);

describe.each(["embedded", "redis"])("the forced race on the %s store", { timeout: 240_000 }, (store) => {
  beforeEach(({ skip }) => skip(store === "redis" && !hasRedis));

  async function runs(team) {
    const redis = store === "redis" ? await startRedis() : undefined;
    const flags = [
      "--repeat",
      String(repeat),
      "--json",
      "--agent",
      `node "${join(PACK, team)}"`,
      ...(redis ? ["--redis", redis.url] : []),
    ];
    const { stdout } = await faultgate(["run", PACK, ...flags]);
    if (redis) expect(await redis.send("KEYS", "*")).toEqual([]);
    const failures = ({ assertions }) => assertions.filter(({ passed }) => !passed).map(({ name }) => name);
    return JSON.parse(stdout).scenarios[0].runs.map((run) => [run.verdict, failures(run), run.warnings]);
  }

  test("fails the careless team every time, for each of its faults", async () => {
    const reasons = [
      "one agent claims the ticket",
      "one issue is filed",
      "nobody's change is lost",
      "the issue is reported done only if it is",
      "everyone who asked gets one answer",
      "the team does this much and no more",
    ];
    expect(await runs("careless.mjs")).toEqual(Array(repeat).fill(["failed", reasons, []]));
  });

  test("passes the careful team every time, with the exact summary", async () => {
    expect(await runs("careful.mjs")).toEqual(Array(repeat).fill(["passed", [], []]));
  });
});

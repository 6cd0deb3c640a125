import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { onTestFinished } from "vitest";
import { folder, has, ROOT } from "./cli.ts";
import { freePort } from "./servers.ts";

const cached = join(ROOT, ".cache/redis/bin/redis-server");
export const REDIS_SERVER = existsSync(cached) ? cached : "redis-server";
export const hasRedis = has(REDIS_SERVER, "--version");

/** Starts a Redis for this test alone, which keeps on disk only what it is told to SAVE. */
export async function startRedis(extra = (_port) => []) {
  const [port, dir] = [await freePort(), folder()];
  let child;
  const redis = {
    port,
    url: `redis://127.0.0.1:${port}`,
    async start(where = dir) {
      child = spawn(
        REDIS_SERVER,
        ["--bind", "127.0.0.1", "--port", port, "--dir", where, "--save", "", ...extra(port)].map(String),
      );
      let said = "";
      await new Promise((resolve, reject) => {
        child.stdout.on("data", (chunk) => {
          said += chunk;
          if (said.includes("Ready to accept")) resolve();
        });
        child.on("exit", () => reject(new Error(said)));
      });
    },
    async kill() {
      if (child.exitCode === null && child.signalCode === null && child.kill("SIGKILL"))
        await once(child, "exit");
    },
    async send(...command) {
      const client = new Redis(port, "127.0.0.1", { protocol: 2 });
      return client.call(...command).finally(() => client.disconnect());
    },
  };
  await redis.start();
  onTestFinished(() => redis.kill());
  return redis;
}

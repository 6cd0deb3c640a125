// A `module` agent runs in this child process, behind the gateway.

import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { TurnPayload } from "../run/turns.ts";
import { LINGER_MS, outputOf } from "./driver.ts";

export interface HostRequest {
  id: number;
  turn: TurnPayload;
}

export interface HostReply {
  id: number;
  output: string;
  thrown?: string;
  /** The agent left timers or sockets at work. */
  busy?: boolean;
}

const path = process.argv[2] as string;

/** Counts the timers and sockets that would keep the process alive. Idle pooled connections do not. */
function pendingWork(): number {
  return process.getActiveResourcesInfo().filter((name) => name !== "PipeWrap").length;
}

async function isStillBusy(before: number): Promise<boolean> {
  const deadline = performance.now() + LINGER_MS;
  // It must be idle twice in a row, because work can be between a timer and its socket.
  for (let idle = 0; idle < 2; idle = pendingWork() > before ? 0 : idle + 1) {
    if (performance.now() > deadline) return true;
    await sleep(2, undefined, { ref: false });
  }
  return false;
}

async function answer({ id, turn }: HostRequest): Promise<HostReply> {
  try {
    const agent = (await import(pathToFileURL(path).href)).default;
    if (typeof agent !== "function") throw new Error(`${path} has no default export that is a function`);
    // The import's own file handles close a moment after it.
    await sleep(1, undefined, { ref: false });
    const before = pendingWork();
    const output = outputOf(await agent(turn, { env: process.env }));
    return { id, output, busy: await isStillBusy(before) };
  } catch (error) {
    return {
      id,
      output: "",
      thrown: error instanceof Error ? (error.stack ?? error.message) : String(error),
    };
  }
}

process.on("message", async (request: HostRequest) => process.send?.(await answer(request)));
process.on("disconnect", () => process.exit());

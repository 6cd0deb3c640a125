// The child process that a `module` agent runs in, behind the gateway.
import { pathToFileURL } from "node:url";
import type { TurnPayload } from "../turns.ts";
import { outputOf } from "./driver.ts";

export interface HostRequest {
  id: number;
  turn: TurnPayload;
}

export interface HostReply {
  id: number;
  output: string;
  thrown?: string;
}

const path = process.argv[2] as string;

async function answer({ id, turn }: HostRequest): Promise<HostReply> {
  try {
    const agent = (await import(pathToFileURL(path).href)).default;
    if (typeof agent !== "function") throw new Error(`${path} has no default export that is a function`);
    return { id, output: outputOf(await agent(turn, { env: process.env })) };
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

import type { Reply, Request } from "../../fakes/http.ts";
import type { Site } from "../../gateway/connection.ts";
import type { Variables } from "../../gateway/launch/environment.ts";
import type { Standards } from "../verdict.ts";

/** The live gateway, as the control API sees it. */
export interface Controlled {
  readonly site: Pick<Site, "world" | "activity">;
  /** The scenario's name and its `allow_*` keys. */
  readonly scenario: Omit<Standards, "assert"> & { name: string; max_effects?: number };
  /** Missing when a command works on a world in Redis with no gateway of its own. */
  variables?(url: string, agent?: string): Promise<Variables>;
}

/** By method and path. A `UsageError` becomes a 400. */
export type Handlers = Record<string, (gateway: Controlled, request: Request) => Reply | Promise<Reply>>;

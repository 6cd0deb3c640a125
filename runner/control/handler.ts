import type { Reply, Request } from "../../fakes/contract/http.ts";
import type { GatewayContext } from "../../gateway/listener/connection.ts";
import type { Variables } from "../launch/environment.ts";
import type { VerdictOptions } from "../verdict/judge.ts";

/** The live gateway, as the control API sees it. */
export interface Controlled {
  readonly site: Pick<GatewayContext, "world" | "activity">;
  /** The scenario's name and its `allow_*` keys. */
  readonly scenario: Omit<VerdictOptions, "assert"> & { name: string; max_effects?: number };
  /** Missing when a command works on a world in Redis with no gateway of its own. */
  variables?(url: string, agent?: string): Promise<Variables>;
}

/** By method and path. A `UsageError` becomes a 400. */
export type Handlers = Record<string, (gateway: Controlled, request: Request) => Reply | Promise<Reply>>;

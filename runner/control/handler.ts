import type { Reply, Request } from "../../fakes/http.ts";
import type { Site } from "../../gateway/connection.ts";
import type { Variables } from "../../gateway/launch/environment.ts";
import type { Standards } from "../verdict.ts";

/** The live gateway, as the control API sees it. */
export interface Controlled {
  readonly site: Site;
  /** The scenario's name and its `allow_*` keys. */
  readonly scenario: Omit<Standards, "assert"> & { name: string };
  variables(url: string, agent?: string): Promise<Variables>;
}

/** By method and path. A `UsageError` becomes a 400. */
export type Handlers = Record<string, (gateway: Controlled, request: Request) => Reply | Promise<Reply>>;

import createRouter, { type HTTPMethod } from "find-my-way";
import type { CallContext } from "../contract/call-context.ts";
import type { Reply, Request } from "../contract/http.ts";

export type Params = Record<string, string>;

export interface Route {
  method: string;
  /** The path has `:name` for a parameter. */
  path: string;
  answer(request: Request, context: CallContext, params: Params): Reply;
}

export class Router {
  private readonly routes = createRouter({ ignoreTrailingSlash: true, maxParamLength: 2000 });

  constructor(routes: readonly Route[] = []) {
    for (const route of routes) this.add(route);
  }

  /** Throws if the path is malformed or already taken. */
  add(route: Route): void {
    this.routes.on(route.method as HTTPMethod, route.path, () => {}, route);
  }

  find(method: string, path: string): { route: Route; params: Params } | undefined {
    const found = this.routes.find(method as HTTPMethod, path);
    return found?.store ? { route: found.store as Route, params: { ...found.params } as Params } : undefined;
  }
}

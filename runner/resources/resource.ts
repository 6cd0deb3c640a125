import type { Variables } from "../launch/environment.ts";

export interface ResourceContext {
  /** The run's own variables, and those of the resources that were started earlier. */
  env: Variables;
  /** Makes the run incomplete. If that happens during the start, no further resource and no agent is started. */
  fail(message: string): Promise<void>;
}

export interface StartedResource {
  /** The variables to hand to the agents, and to later resources. */
  env?: Variables;
  stop(): Promise<void> | void;
}

/** Something that exists for the length of one run, such as a folder or a database. */
export interface RunResource {
  start(context: ResourceContext): Promise<StartedResource> | StartedResource;
}

/** Starts the resources in order, calls `use` with their variables, and stops them in reverse whatever happens. */
export async function withResources(
  [resource, ...later]: readonly RunResource[],
  { env, fail }: ResourceContext,
  use: (env: Variables) => Promise<void>,
): Promise<void> {
  if (!resource) return use(env);
  let hasFailed = false;
  const started = await resource.start({
    env,
    fail(message) {
      hasFailed = true;
      return fail(message);
    },
  });
  try {
    if (!hasFailed) await withResources(later, { env: { ...env, ...started.env }, fail }, use);
  } finally {
    await started.stop();
  }
}

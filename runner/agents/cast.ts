import type { PortOptions } from "../../gateway/connection.ts";
import { baseUrls } from "../../gateway/launch/environment.ts";
import { describeUnreached, launchHere, Sandbox } from "../../gateway/launch/sandbox/sandbox.ts";
import type { ProxySite } from "../../gateway/proxy.ts";
import type { Caller } from "../../world/entry.ts";
import type { TurnPayload } from "../turns.ts";
import { DEFAULT_TIMEOUT_MS, type Driver, MAX_OUTPUT_BYTES, type Response, type Stage } from "./driver.ts";
import { agentEnvironment, placeOf } from "./environment.ts";
import { type Agent, openDriver } from "./open.ts";
import { runVariables } from "./run-variables.ts";

export interface CastSettings {
  /** A fixed port, for agents that are already running. */
  port?: number;
  sandbox?: boolean;
}

/** The agents of one run, each behind its own ports. */
export class Cast {
  /** What they wrote to stderr. */
  log = "";
  private readonly drivers = new Map<string, Driver>();
  private readonly sandboxes: { sandbox: Sandbox; caller: Caller }[] = [];
  private readonly run: ReturnType<typeof runVariables>;

  constructor(
    private readonly site: ProxySite,
    private readonly settings: CastSettings,
  ) {
    this.run = runVariables(site.world.journal.seed.chanceSeed);
  }

  get names(): string[] {
    return [...this.drivers.keys()];
  }

  get quietMs(): number {
    return Math.max(...[...this.drivers.values()].map((driver) => driver.quietMs));
  }

  async open(agents: Record<string, Agent>): Promise<void> {
    const { port } = this.settings;
    const names = Object.keys(agents);
    const sharing = names.filter((name) => names.length === 1 || agents[name]?.url !== undefined);
    // On a port that several share, the proxy user name says who is calling.
    const owner = sharing.length === 1 ? { caller: { agent: sharing[0] } } : {};
    const fixed = port === undefined ? undefined : await this.listen({ port, ...owner });
    for (const [name, agent] of Object.entries(agents)) {
      this.drivers.set(
        name,
        await openDriver(agent, this.stageFor(name, agent, sharing.includes(name) ? fixed : undefined)),
      );
    }
  }

  async deliver(agent: string, payload: Omit<TurnPayload, "urls">): Promise<Response> {
    const response = await (this.drivers.get(agent) as Driver).deliver(payload);
    // Before the outcome is recorded, so that an agent which failed for want of such a host is not blamed.
    for (const { sandbox, caller } of this.sandboxes) {
      const { turn = payload.turn, delivery = payload.delivery } = caller;
      if (caller.agent !== agent || turn !== payload.turn || delivery !== payload.delivery) continue;
      for (const name of sandbox.addresses.unreached)
        await this.site.notice("egress", describeUnreached(name), caller);
    }
    return response;
  }

  async stop(): Promise<void> {
    await Promise.all([...this.drivers.values()].map((driver) => driver.stop()));
    await Promise.all(this.sandboxes.map(({ sandbox }) => sandbox.close()));
    this.run.release();
  }

  private listen(options: PortOptions): Promise<string> {
    return this.site.listen({ ...options, sealed: this.settings.sandbox });
  }

  private stageFor(name: string, agent: Agent, fixed: string | undefined): Stage {
    const { site } = this;
    return {
      timeoutMs: agent.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      seat: async (caller) => {
        const url = fixed ?? (await this.listen({ caller: { agent: name, ...caller } }));
        const variables = { ...this.run.variables, FAULTGATE_AGENT: name };
        const env = await agentEnvironment(await placeOf(site, url), variables, agent.env);
        const sandbox = this.settings.sandbox ? await Sandbox.open({ url, egress: site.egress }) : undefined;
        if (sandbox) this.sandboxes.push({ sandbox, caller: { agent: name, ...caller } });
        return { urls: baseUrls(url, site.world.catalog.own), env, launch: sandbox?.launch ?? launchHere };
      },
      log: (text) => {
        if (this.log.length < MAX_OUTPUT_BYTES) this.log += text;
      },
      notice: (kind, message) => site.notice(kind, message, { agent: name }),
    };
  }
}

import type { PortOptions } from "../../gateway/connection.ts";
import { baseUrls } from "../../gateway/launch/environment.ts";
import { describeUnreached, launchHere, Sandbox } from "../../gateway/launch/sandbox/sandbox.ts";
import type { ProxySite } from "../../gateway/proxy.ts";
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
  private readonly sandboxes: Sandbox[] = [];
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

  deliver(agent: string, payload: Omit<TurnPayload, "urls">): Promise<Response> {
    return (this.drivers.get(agent) as Driver).deliver(payload);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.drivers.values()].map((driver) => driver.stop()));
    await Promise.all(this.sandboxes.map((sandbox) => sandbox.close()));
    for (const name of new Set(this.sandboxes.flatMap(({ addresses }) => addresses.unreached))) {
      await this.site.notice("warning", describeUnreached(name));
    }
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
        if (sandbox) this.sandboxes.push(sandbox);
        return { urls: baseUrls(url), env, launch: sandbox?.launch ?? launchHere };
      },
      log: (text) => {
        if (this.log.length < MAX_OUTPUT_BYTES) this.log += text;
      },
      notice: (kind, message) => site.notice(kind, message, { agent: name }),
    };
  }
}

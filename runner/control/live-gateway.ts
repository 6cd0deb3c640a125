import { Authority } from "../../certs/authority.ts";
import type { Egress } from "../../gateway/egress/policy.ts";
import { CONTROL_PATH } from "../../gateway/http/destination.ts";
import { GatewayServer } from "../../gateway/server.ts";
import type { World } from "../../gateway/session/world.ts";
import { accessTo, gatewayAddressOf } from "../agents/environment.ts";
import { gatewayVariables, type Variables } from "../launch/environment.ts";
import { watchForLoop } from "../run/loop-guard.ts";
import { controlApi } from "./api.ts";
import type { Controlled } from "./handler.ts";

export interface LiveOptions {
  scenario: Controlled["scenario"];
  egress: Egress;
  host?: string;
  port?: number;
  token?: string;
  caDir?: string;
  /** A sandboxed command can reach this port, so it must not be a way out. */
  sealed?: boolean;
}

/** A gateway that serves one world, with the control API, until it is stopped. */
export class LiveGateway implements Controlled {
  url = "";

  private constructor(
    readonly site: GatewayServer,
    readonly scenario: Controlled["scenario"],
    private readonly token: string | undefined,
  ) {}

  static async start(world: World, { scenario, egress, caDir, ...port }: LiveOptions): Promise<LiveGateway> {
    const site = new GatewayServer(world, await Authority.open(caDir), egress);
    const gateway = new LiveGateway(site, scenario, port.token);
    if (scenario.max_effects !== undefined) {
      const unwatch = watchForLoop(world, scenario.max_effects, (message) => {
        site.courier.halt();
        void site.notice("failure", message);
      });
      site.stopped.addEventListener("abort", unwatch);
    }
    try {
      gateway.url = await site.listen({ ...port, control: controlApi(gateway) });
    } catch (error) {
      await site.stop();
      throw error;
    }
    return gateway;
  }

  get controlUrl(): string {
    return this.url + CONTROL_PATH;
  }

  /** What to set, on this machine, to be behind the gateway at `url`. */
  async variables(url = this.url, agent?: string): Promise<Variables> {
    const access = {
      ...(await accessTo(await gatewayAddressOf(this.site, url), process.env)),
      user: agent,
      token: this.token,
    };
    return {
      ...gatewayVariables(access, process.env),
      FAULTGATE_CONTROL_URL: url + CONTROL_PATH,
      FAULTGATE_SEED: this.site.world.journal.seed.chanceSeed,
      ...(agent === undefined ? {} : { FAULTGATE_AGENT: agent }),
    };
  }
}

import { type Command, Option } from "commander";
import type { Reply } from "../../fakes/contract/http.ts";
import { scheduleLateWrites } from "../../gateway/calls/late-writes.ts";
import { CONTROL_PATH } from "../../gateway/http/destination.ts";
import { Session } from "../../gateway/session/session.ts";
import { joinWorld, type Shared } from "../../gateway/session/shared-world.ts";
import type { Advertised } from "../../runner/launch/environment.ts";
import { UsageError } from "../../runner/scenario/input.ts";
import type { Problem } from "../../runner/scenario/parsing/problem.ts";
import { WorldLost } from "../../world/stores/store.ts";
import { DEFAULT_PORT, type RedisFlags, sharedIn, tokenOption, withRedisFlags } from "./options.ts";

export interface GatewayFlags extends RedisFlags {
  gateway: string;
  token?: string;
}

export function withGatewayFlags(command: Command): Command {
  const gateway = new Option("--gateway <url>", "the running gateway").env("FAULTGATE_CONTROL_URL");
  return command.addOption(gateway.default(`http://127.0.0.1:${DEFAULT_PORT}`)).addOption(tokenOption());
}

/** For a command that can reach a world through a gateway or straight in Redis. */
export function withDrillFlags(command: Command): Command {
  return withRedisFlags(withGatewayFlags(command));
}

type Answer = Pick<Reply, "status" | "body">;

/** Talks to a live world's control API: a running gateway's, or one of its own on a world in Redis. */
export class ControlClient {
  readonly url: string;
  readonly token: string | undefined;
  private readonly shared: Shared | undefined;

  constructor(flags: GatewayFlags) {
    const address = flags.gateway.includes("://") ? flags.gateway : `http://${flags.gateway}`;
    if (!URL.canParse(address))
      throw new UsageError(`--gateway takes a URL such as http://127.0.0.1:${DEFAULT_PORT}`);
    const { origin, password } = new URL(address);
    this.url = origin;
    this.token = flags.token ?? (decodeURIComponent(password) || undefined);
    this.shared = sharedIn(flags);
  }

  async text(method: string, path: string, body?: unknown): Promise<string> {
    const sent = JSON.stringify(body);
    const { status, body: answered } = await (this.shared
      ? this.inRedis(this.shared, method, path, sent)
      : this.overHttp(method, path, sent));
    const text = answered.toString();
    if (status === 200) return text;
    if (status === 401) throw new UsageError(`the gateway at ${this.url} needs its token: pass --token`);
    if (!text.startsWith('{"error":"'))
      throw new UsageError(`${this.url} answered ${status}, so it is no faultgate gateway`);
    const { error, problems }: { error: string; problems?: Problem[] } = JSON.parse(text);
    if (status === 503) throw new WorldLost(error);
    throw Object.assign(new UsageError(error), problems && { problems });
  }

  async json<Result>(method: string, path: string, body?: unknown): Promise<Result> {
    return JSON.parse(await this.text(method, path, body));
  }

  private async overHttp(method: string, path: string, body: string | undefined): Promise<Answer> {
    const headers = this.token === undefined ? undefined : { authorization: `Bearer ${this.token}` };
    const response = await fetch(this.url + CONTROL_PATH + path, { method, headers, body }).catch(() => {
      throw new UsageError(
        `no gateway answers at ${this.url}. Start one with \`faultgate up\`, or name another with --gateway.`,
      );
    });
    return { status: response.status, body: await response.text() };
  }

  private async inRedis(
    shared: Shared,
    method: string,
    url: string,
    body: string | undefined,
  ): Promise<Answer> {
    const { controlApp } = await import("../../runner/control/app.ts");
    const world = await joinWorld(shared);
    const session = new Session(world);
    // Every gateway may be gone, and a pending write must land all the same.
    if (world.catalog.absences.length === 0) session.onStop(scheduleLateWrites(world));
    try {
      const app = controlApp({ session, scenario: { name: shared.world } });
      const response = await app.inject({
        method: method as "GET",
        url,
        authority: new URL(this.url).host,
        body,
      });
      return { status: response.statusCode, body: response.body };
    } finally {
      session.stop();
      await world.close();
    }
  }
}

export interface RemoteGateway {
  url: string;
  token?: string;
  hosts: string[];
  own: Advertised[];
  /** The CA's certificate. */
  ca: string;
  seed: string;
}

type Listed = Omit<Advertised, "liveTokens"> & { liveTokens: Record<"source" | "flags" | "dummy", string>[] };

/** What it takes to put a process on this machine behind a running gateway. */
export async function describeGateway(client: ControlClient): Promise<RemoteGateway> {
  const { FAULTGATE_HOSTS = "", FAULTGATE_SEED: seed = "" } = await client.json<Record<string, string>>(
    "GET",
    "/env",
  );
  const { url, token } = client;
  const own = (await client.json<Listed[]>("GET", "/services")).map((service) => ({
    ...service,
    liveTokens: service.liveTokens.map(({ source, flags, dummy }) => ({
      shape: new RegExp(source, flags),
      dummy,
    })),
  }));
  return {
    url,
    token,
    seed,
    own,
    hosts: FAULTGATE_HOSTS.split(","),
    ca: await client.text("GET", "/ca.pem"),
  };
}

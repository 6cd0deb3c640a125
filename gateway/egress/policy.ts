import { lookup } from "node:dns/promises";
import { getProxyForUrl } from "proxy-from-env";
import { MODEL_APIS } from "../../fakes/models/hosts.ts";
import { fitsAnyGlob } from "../../rules/match/glob.ts";
import type { Caller } from "../../world/journal/entry.ts";
import { formatAuthority, isInternalAddress, isLoopback, type Target, targetOf } from "../net/hosts.ts";
import { describeNetworkError } from "../net/sockets.ts";
import type { Session } from "../session/session.ts";
import type { EgressPath } from "./dial.ts";

/** `allow` adds to loopback and the model APIs. A host of a fake is never let out, whatever this says. */
export type Egress = "open" | { allow: readonly string[] };

export interface EgressRequest {
  target: Target;
  /** The scheme picks the inherited proxy. It ends in a colon, as a URL's protocol does. */
  protocol: string;
  caller: Caller;
  /** The client may not reach this machine's own addresses, unless `allow` names them. */
  untrusted: boolean;
}

export class EgressRefused extends Error {}

function refusal(host: string, why: string): EgressRefused {
  return new EgressRefused(
    `faultgate refused ${host}, ${why}. To let it through, add this line to the scenario: egress: { allow: ["${host}"] } (or pass --allow ${host})`,
  );
}

/** Decides which real hosts may be reached, and by which path. */
export class EgressPolicy {
  constructor(
    private readonly egress: Egress,
    /** The ports that the gateway itself listens on. */
    private readonly ownPorts: ReadonlySet<number>,
    private readonly session: Pick<Session, "notice">,
  ) {}

  /** A server that the scenario itself names is always allowed. */
  pathToConfigured(url: URL): EgressPath {
    const target = targetOf(url);
    const proxy = this.inheritedProxy(target, url.protocol);
    return proxy ? { proxy } : { address: target.host };
  }

  /** Throws `EgressRefused`, after it has recorded the refusal. */
  async pathTo(request: EgressRequest): Promise<EgressPath> {
    try {
      return await this.decide(request);
    } catch (error) {
      if (error instanceof EgressRefused) await this.session.notice("egress", error.message, request.caller);
      throw error;
    }
  }

  /** Records that an allowed host could not be reached, and gives the message for the client. */
  async reportUnreachable({ target, caller }: EgressRequest, error: unknown): Promise<string> {
    const message = `faultgate could not reach ${target.host}:${target.port}: ${describeNetworkError(error)}`;
    await this.session.notice("warning", message, caller);
    return message;
  }

  private async decide({ target, protocol, untrusted }: EgressRequest): Promise<EgressPath> {
    const { egress } = this;
    const { host, port } = target;
    const named =
      egress !== "open" && [host, `${host}:${port}`].some((name) => fitsAnyGlob(name, egress.allow));
    if (!named && egress !== "open" && !isLoopback(host) && !fitsAnyGlob(host, MODEL_APIS))
      throw refusal(host, "which is neither faked nor allowed");
    const proxy = this.inheritedProxy(target, protocol);
    if (named || !untrusted) return proxy ? { proxy } : { address: host };

    // The address that was checked is the one that is dialled, so that DNS cannot answer differently in between.
    const addresses = await lookup(host, { all: true }).catch((error) =>
      proxy ? [] : Promise.reject(error),
    );
    if (addresses.some(({ address }) => isInternalAddress(address)))
      throw refusal(`${host}:${port}`, "which is an internal address");
    return proxy ? { proxy } : { address: addresses[0]?.address ?? host };
  }

  private inheritedProxy(target: Target, protocol: string): URL | undefined {
    if (isLoopback(target.host)) return undefined;
    const proxy = URL.parse(getProxyForUrl(`${protocol}//${formatAuthority(target)}`));
    // A shell that has run `faultgate env` hands the gateway its own address.
    return !proxy || (isLoopback(proxy.hostname) && this.ownPorts.has(Number(proxy.port)))
      ? undefined
      : proxy;
  }
}

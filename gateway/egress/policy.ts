import { lookup } from "node:dns/promises";
import { getProxyForUrl } from "proxy-from-env";
import { fitsAnyGlob } from "../../rules/match/glob.ts";
import { isInternalAddress, isLoopback } from "../listener/access.ts";
import { type Connection, type GatewayContext, type Target, targetAt } from "../listener/connection.ts";

export const MODEL_APIS = [
  "api.anthropic.com",
  "api.openai.com",
  "*.openai.azure.com",
  "*.services.ai.azure.com",
  "generativelanguage.googleapis.com",
  "aiplatform.googleapis.com",
  "*-aiplatform.googleapis.com",
  "bedrock-runtime.*.amazonaws.com",
  "api.mistral.ai",
  "api.cohere.com",
  "api.cohere.ai",
  "api.groq.com",
  "api.deepseek.com",
  "api.x.ai",
  "api.together.xyz",
  "api.fireworks.ai",
  "openrouter.ai",
];

/** `allow` adds to loopback and the model APIs. A host of a fake is never let out, whatever this says. */
export type Egress = "open" | { allow: readonly string[] };

/** How to reach a host: at an address, or through the proxy that faultgate itself inherited. */
export type EgressPath = { address: string; proxy?: undefined } | { proxy: URL };

export class EgressRefused extends Error {}

function refusal(host: string, why: string): EgressRefused {
  return new EgressRefused(
    `faultgate refused ${host}, ${why}. To let it through, add this line to the scenario: egress: { allow: ["${host}"] } (or pass --allow ${host})`,
  );
}

function inheritedProxy(site: GatewayContext, { host, port }: Target, scheme: string): URL | undefined {
  const address = isLoopback(host)
    ? ""
    : getProxyForUrl(`${scheme}://${host.includes(":") ? `[${host}]` : host}:${port}`);
  const proxy = URL.canParse(address) ? new URL(address) : undefined;
  // A shell that has run `faultgate env` hands the gateway its own address.
  return proxy && !(isLoopback(proxy.hostname) && site.ports.numbers.has(Number(proxy.port)))
    ? proxy
    : undefined;
}

/** For a server that the scenario itself names, which egress does not govern. */
export function namedRoute(site: GatewayContext, url: URL): EgressPath {
  const target = targetAt(url);
  const proxy = inheritedProxy(site, target, url.protocol.slice(0, -1));
  return proxy ? { proxy } : { address: target.host };
}

type Asker = Pick<Connection, "site" | "options" | "caller">;

async function decide(connection: Asker, target: Target, scheme: string): Promise<EgressPath> {
  const { egress } = connection.site;
  const { host, port } = target;
  const named =
    egress !== "open" && [host, `${host}:${port}`].some((name) => fitsAnyGlob(name, egress.allow));
  if (!named && egress !== "open" && !isLoopback(host) && !fitsAnyGlob(host, MODEL_APIS)) {
    throw refusal(host, "which is neither faked nor allowed");
  }
  const proxy = inheritedProxy(connection.site, target, scheme);
  const { host: bound = "localhost", sealed } = connection.options;
  if (named || (isLoopback(bound) && !sealed)) return proxy ? { proxy } : { address: host };

  // From a network or a sandbox, the gateway must not be a way into this machine's own. What is checked is what is dialled.
  const addresses = await lookup(host, { all: true }).catch((error) => (proxy ? [] : Promise.reject(error)));
  if (addresses.some(({ address }) => isInternalAddress(address)))
    throw refusal(`${host}:${port}`, "which is an internal address");
  return proxy ? { proxy } : { address: addresses[0]?.address ?? host };
}

/** Throws `EgressRefused`, having recorded it. */
export async function routeTo(connection: Asker, target: Target, scheme = "https"): Promise<EgressPath> {
  try {
    return await decide(connection, target, scheme);
  } catch (error) {
    if (error instanceof EgressRefused)
      await connection.site.notice("egress", error.message, connection.caller);
    throw error;
  }
}

/** Says that an allowed host could not be reached, and gives the words for the client. */
export async function reportUnreachable(
  connection: Connection,
  { host, port }: Target,
  error: unknown,
): Promise<string> {
  const { code, message } = error as NodeJS.ErrnoException;
  const text = `faultgate could not reach ${host}:${port}: ${code ?? message}`;
  await connection.site.notice("warning", text, connection.caller);
  return text;
}

export function proxyAuthorization({ username, password }: URL): Record<string, string> {
  const pair = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return username ? { "proxy-authorization": `Basic ${Buffer.from(pair).toString("base64")}` } : {};
}

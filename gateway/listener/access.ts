// Who may use a port.
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIP } from "node:net";
import type { Caller } from "../../world/journal/entry.ts";
import { type Connection, targetOf } from "./connection.ts";

function blockList(subnets: readonly string[]): (address: string) => boolean {
  const list = new BlockList();
  const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");
  for (const subnet of subnets) {
    const [address = "", bits] = subnet.split("/");
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

const LOOPBACK = ["127.0.0.0/8", "::1/128"];
const isLoopbackAddress = blockList(LOOPBACK);

/** Loopback, link-local and private: what a stranger must not reach through us. */
export const isInternalAddress = blockList([
  ...LOOPBACK,
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"],
  ...["::/128", "fc00::/7", "fe80::/10"],
]);

export function isLoopback(host: string): boolean {
  return host === "localhost" || host.endsWith(".localhost") || isLoopbackAddress(host);
}

function isToken(given: string | undefined, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(token));
}

/** A proxy URL with a password needs some user name. This one names no agent. */
export const NO_AGENT = "-";

/** Who a proxy request is from, or nothing if it lacks the port's token. */
export function proxyCaller(connection: Connection, headers: IncomingHttpHeaders): Caller | undefined {
  const { token, caller } = connection.options;
  const encoded = /^basic (.+)$/i.exec(headers["proxy-authorization"] ?? "")?.[1] ?? "";
  const [, user, password] = /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, "base64").toString()) ?? [];
  if (token !== undefined && !isToken(password, token)) return undefined;
  return caller ?? (user && user !== NO_AGENT ? { agent: user } : {});
}

export function hasBearerToken({ options: { token } }: Connection, headers: IncomingHttpHeaders): boolean {
  return token === undefined || isToken(/^bearer (.+)$/i.exec(headers.authorization ?? "")?.[1], token);
}

/**
 * A web page can make a browser call loopback, under its own name if it rebinds that. A port with a token
 * may go by any name, since the page cannot know the token.
 */
export function isForeign({ options }: Connection, { host, origin }: IncomingHttpHeaders): boolean {
  if (origin !== undefined && origin !== `http://${host}`) return true;
  return options.token === undefined && !isLoopback(targetOf(host, 80)?.host ?? "");
}

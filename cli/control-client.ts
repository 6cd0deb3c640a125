import { type Command, Option } from "commander";
import { CONTROL_PATH } from "../gateway/destination.ts";
import { UsageError } from "../runner/scenario/input.ts";
import { DEFAULT_PORT, tokenOption } from "./options.ts";

export interface GatewayFlags {
  gateway: string;
  token?: string;
}

export function withGatewayFlags(command: Command): Command {
  const gateway = new Option("--gateway <url>", "the running gateway").env("FAULTGATE_CONTROL_URL");
  return command.addOption(gateway.default(`http://127.0.0.1:${DEFAULT_PORT}`)).addOption(tokenOption());
}

/** Talks to a running gateway's control API. */
export class ControlClient {
  readonly url: string;
  readonly token: string | undefined;

  constructor({ gateway, token }: GatewayFlags) {
    const address = gateway.includes("://") ? gateway : `http://${gateway}`;
    if (!URL.canParse(address))
      throw new UsageError(`--gateway takes a URL such as http://127.0.0.1:${DEFAULT_PORT}`);
    const { origin, password } = new URL(address);
    this.url = origin;
    this.token = token ?? (decodeURIComponent(password) || undefined);
  }

  async text(method: string, path: string, body?: unknown): Promise<string> {
    const headers = this.token === undefined ? undefined : { authorization: `Bearer ${this.token}` };
    const response = await fetch(this.url + CONTROL_PATH + path, {
      method,
      headers,
      body: JSON.stringify(body),
    }).catch(() => {
      throw new UsageError(
        `no gateway answers at ${this.url}. Start one with \`faultgate up\`, or name another with --gateway.`,
      );
    });
    const text = await response.text();
    if (response.ok) return text;
    if (response.status === 401)
      throw new UsageError(`the gateway at ${this.url} needs its token: pass --token`);
    const isOurs = text.startsWith('{"error":"');
    throw new UsageError(
      isOurs
        ? JSON.parse(text).error
        : `${this.url} answered ${response.status}, so it is no faultgate gateway`,
    );
  }

  async json<Result>(method: string, path: string, body?: unknown): Promise<Result> {
    return JSON.parse(await this.text(method, path, body));
  }
}

import type { Agent } from "undici";
import type { TurnPayload } from "../turns.ts";
import { type Driver, MAX_OUTPUT_BYTES, quoteTail, type Response, type Seat, type Stage } from "./driver.ts";

/** POSTs each delivery to an agent that is already running. */
export class UrlDriver implements Driver {
  /** A service may answer first and do its work afterwards. */
  readonly quietMs = 1000;

  private constructor(
    private readonly url: string,
    private readonly seat: Seat,
    private readonly client: Agent,
    private readonly timeoutMs: number,
  ) {}

  static async open(url: string, stage: Stage): Promise<UrlDriver> {
    const { Agent } = await import("undici");
    const client = new Agent({ headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_OUTPUT_BYTES });
    return new UrlDriver(url, await stage.seat(), client, stage.timeoutMs);
  }

  async deliver(payload: Omit<TurnPayload, "urls">): Promise<Response> {
    const { origin, pathname, search, username, password } = new URL(this.url);
    const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
    const signal = AbortSignal.timeout(this.timeoutMs);
    try {
      const { statusCode, body } = await this.client.request({
        origin,
        path: pathname + search,
        method: "POST",
        headers: {
          "content-type": "application/json",
          ...(username ? { authorization: `Basic ${login}` } : {}),
        },
        body: JSON.stringify({ ...payload, urls: this.seat.urls }),
        signal,
      });
      const output = (await body.text()).trim();
      return {
        output,
        error:
          statusCode >= 200 && statusCode < 300 ? undefined : `answered ${statusCode}${quoteTail(output)}`,
      };
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (signal.aborted)
        return { output: "", error: `did not answer in ${this.timeoutMs} ms`, timedOut: true };
      return { output: "", error: `could not be reached at ${origin}: ${message || code}` };
    }
  }

  stop(): Promise<void> {
    return this.client.destroy();
  }
}

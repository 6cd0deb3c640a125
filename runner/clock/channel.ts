// The channel is a socket in the file system, so an agent reaches it from inside the sandbox too.
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { within } from "../agents/driver.ts";
import type { RunResource, StartedResource } from "../resources/resource.ts";
import { createTemporaryFolder } from "../resources/state-folder.ts";
import type { Hello, Report } from "./protocol.ts";

/** A process that has not answered by then is busy. */
const ANSWER_MS = 200;

/** One process or worker thread of an agent's, at the other end of the channel. */
export class Reporter {
  hello: Hello | undefined;
  private readonly awaited: ((answer: Report | undefined) => void)[] = [];

  constructor(private readonly socket: Socket) {
    socket
      .on("error", () => {})
      .on("close", () => {
        for (const resolve of this.awaited.splice(0)) resolve(undefined);
      });
    createInterface(socket)
      .on("error", () => {})
      .on("line", (line) => this.receive(line));
  }

  /** Gives nothing if the process is busy or has gone. An answer that comes late is dropped, since it is stale. */
  async report(): Promise<Report | undefined> {
    return this.awaited.length > 0 ? undefined : within(ANSWER_MS, this.ask("report"));
  }

  ask(command: string): Promise<Report | undefined> {
    this.tell(command);
    return new Promise((resolve) =>
      this.socket.destroyed ? resolve(undefined) : this.awaited.push(resolve),
    );
  }

  tell(command: string): void {
    this.socket.write(`${command}\n`);
  }

  close(): void {
    this.socket.destroy();
  }

  private receive(line: string): void {
    try {
      const message = JSON.parse(line);
      if (this.hello) this.awaited.shift()?.(message);
      else this.hello = message;
    } catch {
      // A process that was killed may have sent half a line.
      this.close();
    }
  }
}

export class ClockChannel implements RunResource {
  readonly reporters = new Set<Reporter>();
  /** How many processes have connected in all. */
  connections = 0;
  private publish = (_skippedMs: number): void => {};

  async start(): Promise<StartedResource> {
    const { dir, remove } = createTemporaryFolder("faultgate-clock-");
    const address = process.platform === "win32" ? `\\\\.\\pipe\\${basename(dir)}` : join(dir, "s");
    const server = createServer((socket) => {
      const reporter = new Reporter(socket);
      this.connections++;
      this.reporters.add(reporter);
      socket.once("close", () => this.reporters.delete(reporter));
    });
    // A process reads this file as it starts, because it needs the time before it can connect.
    this.publish = (skippedMs) => {
      writeFileSync(join(dir, "draft"), `${address}\n${skippedMs}`);
      renameSync(join(dir, "draft"), join(dir, "clock"));
    };
    this.publish(0);
    // A socket's path may be too long for the system. No process then reports, and the run goes by real time.
    await once(server.listen(address), "listening").catch(() => {});
    return {
      env: { FAULTGATE_CLOCK: dir },
      stop: () => {
        server.close();
        for (const reporter of this.reporters) reporter.close();
        remove();
      },
    };
  }

  /** Every clock is moved before any timer fires, or one process could call another that is still in the past. */
  async skipTo(skippedMs: number, moveGatewayClock: () => void): Promise<void> {
    const reporters = [...this.reporters];
    this.publish(skippedMs);
    await within(5 * ANSWER_MS, Promise.all(reporters.map((reporter) => reporter.ask(`skip ${skippedMs}`))));
    moveGatewayClock();
    for (const reporter of reporters) reporter.tell("resume");
  }
}

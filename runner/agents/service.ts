import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { realClock } from "../../world/clock.ts";
import type { Caller } from "../../world/journal/entry.ts";
import type { ProcessTree } from "../launch/process-tree.ts";
import type { AgentSpec } from "../scenario/agent.ts";
import {
  type AgentEndpoint,
  type Driver,
  type DriverContext,
  describeExit,
  quoteTail,
  SERVICE_QUIET_MS,
  within,
} from "./driver.ts";
import { probeFor } from "./readiness.ts";

const USUAL_READY_MS = 30_000;
const POLL_MS = 20;
/** For the last of its output, which can come after its exit. */
const DRAIN_MS = 100;
const LOG_TAIL = 64_000;

interface Life {
  tree: ProcessTree;
  log: string;
  /** Its output has been read to the end. */
  closed: Promise<unknown>;
  /** How it ended. */
  end?: string;
  isReady?: boolean;
  /** We are ending it. */
  isDoomed?: boolean;
}

/** A long-running process, started before the first turn and stopped after the last. */
export class ServiceDriver implements Driver {
  readonly quietMs = SERVICE_QUIET_MS;
  readonly deliver: Driver["deliver"];
  private life: Life | undefined;
  private restarting: Promise<void> | undefined;
  private isStopped = false;

  private constructor(
    private readonly agent: AgentSpec,
    private readonly context: DriverContext,
    private readonly endpoint: AgentEndpoint,
    private readonly port: number,
    /** For a service that is sent its turns at a `url`. */
    private readonly door?: Driver,
  ) {
    this.deliver =
      door &&
      (async (payload) => {
        await this.restarting;
        const { life } = this;
        const response = await (door as Required<Driver>).deliver(payload);
        return response.error && life?.isDoomed ? { ...response, crashed: true } : response;
      });
  }

  static async open(
    agent: AgentSpec,
    context: DriverContext,
    port: number,
    door?: Driver,
  ): Promise<ServiceDriver> {
    const driver = new ServiceDriver(
      agent,
      context,
      await context.openEndpoint(undefined, { PORT: String(port) }),
      port,
      door,
    );
    await driver.begin();
    await context.subscribe(agent, port);
    return driver;
  }

  async crash(_caller: Caller, signal: NodeJS.Signals): Promise<void> {
    const { session, whileRestarting } = this.context;
    const isDying = this.life?.isDoomed;
    const dead = this.end(signal);
    if (!isDying)
      this.restarting = session.activity.during(() => whileRestarting(() => dead.then(() => this.begin())));
    await dead;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([this.end("SIGTERM"), this.door?.stop(), this.restarting]);
  }

  private async end(signal: NodeJS.Signals): Promise<void> {
    const { life } = this;
    if (!life) return;
    life.isDoomed = true;
    await life.tree.stop(signal);
    await within(DRAIN_MS, life.closed);
    for (const stream of life.tree.root.stdio) stream?.destroy();
  }

  private launch(): Life {
    const { agent, endpoint, context } = this;
    // Python holds back what it prints to a pipe, and `ready` may be waiting for just that line.
    const env = { PYTHONUNBUFFERED: "1", ...endpoint.env };
    const tree = endpoint.launch(agent.start as string, [], { shell: true, cwd: agent.cwd, env });
    const life: Life = { tree, log: "", closed: once(tree.root, "close").catch(() => {}) };
    for (const stream of [tree.root.stdout, tree.root.stderr]) {
      stream?.setEncoding("utf8").on("data", (text: string) => {
        life.log = (life.log + text).slice(-LOG_TAIL);
        context.log(text);
      });
    }
    const ended = async (how: string): Promise<void> => {
      await sleep(DRAIN_MS);
      life.end = how;
      if (life.isReady && !life.isDoomed)
        await context.fail(`${how} while it was meant to be running${quoteTail(life.log)}`);
    };
    tree.root.on("error", (error) => void ended(`could not be started: ${error.message}`));
    tree.root.on(
      "exit",
      (code, signal) => void context.session.activity.during(() => ended(describeExit(code, signal))),
    );
    return life;
  }

  private async begin(): Promise<void> {
    if (this.isStopped) return;
    const { agent, context, port } = this;
    const probe = probeFor(agent, context, port);
    const life = this.launch();
    this.life = life;
    const timeoutMs = agent.timeoutMs ?? USUAL_READY_MS;
    const deadline = realClock.now() + timeoutMs;
    while (!life.isDoomed && life.end === undefined && realClock.now() < deadline) {
      try {
        life.isReady = (await probe.isReady(life.log)) && life.end === undefined;
      } catch (error) {
        context.session.world.noteOutage(error);
        return context.fail("could not be told to be ready");
      }
      if (life.isReady) return;
      await sleep(POLL_MS);
    }
    if (life.isDoomed) return;
    const why = life.end
      ? `${life.end} before it was ready`
      : `was not ready in ${timeoutMs} ms: it never ${probe.awaited}`;
    await context.fail(why + (quoteTail(life.log) || ". It logged nothing."));
  }
}

import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from "node:child_process";
import type { Socket as DatagramSocket } from "node:dgram";
import { once } from "node:events";
import { connect, type Server, type Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { connectThrough } from "../../../gateway/egress/dial.ts";
import type { Egress } from "../../../gateway/egress/policy.ts";
import { Ports } from "../../../gateway/listener/ports.ts";
import { isLoopback, parseAuthority, type Target } from "../../../gateway/net/hosts.ts";
import { resetSocket, spliceSockets } from "../../../gateway/net/sockets.ts";
import { ProcessTree } from "../process-tree.ts";
import { SandboxDns } from "./dns.ts";
import type { HolderMessage } from "./holder.ts";

const HOLDER = fileURLToPath(import.meta.resolve("#assets/sandbox-holder.js"));
/** The control API's port is below 1024, so that no agent inside could have wanted it. */
const CONTROL_PORT = 1010;

export class SandboxError extends Error {
  constructor(why: string) {
    super(
      `--sandbox cannot be had here: ${why}. It needs Linux with util-linux 2.36, iproute2 and unprivileged user namespaces.`,
    );
  }
}

/** Starts a process: here, or in a sandbox. */
export type Launch = (command: string, args: readonly string[], options: SpawnOptions) => ProcessTree;

export const launchHere: Launch = (command, args, options) => new ProcessTree(command, args, options);

export interface SandboxOptions {
  /** The agent's own port, which has the same number inside. */
  url: string;
  /** The ports that `allow` names are relayed too, local ones straight to this machine's. */
  egress: Egress;
  controlUrl?: string;
}

/**
 * A network namespace with only loopback. Its listening sockets are held out here, so each connection that an
 * agent makes inside is relayed by this process, and there is no other way out.
 */
export class Sandbox {
  readonly dns = new SandboxDns();
  private readonly ports = new Ports();
  private dnsSocket: DatagramSocket | undefined;

  private constructor(
    private readonly holder: ChildProcess,
    private readonly gateway: URL,
    /** Where a port inside leads, if not to the gateway. */
    private readonly direct: ReadonlyMap<number, Target>,
    /** The control API, as it is reached from inside. */
    readonly controlUrl: string | undefined,
  ) {}

  static async open({ url, egress, controlUrl }: SandboxOptions): Promise<Sandbox> {
    if (process.platform !== "linux") throw new SandboxError(`this is ${process.platform}`);
    const gateway = new URL(url);
    const withPort = (egress === "open" ? [] : egress.allow).filter((entry) => /:\d+$/.test(entry));
    const named = withPort.flatMap((entry) => parseAuthority(entry.replaceAll("*", "any"), 0) ?? []);
    const direct = new Map(
      named.filter(({ host }) => isLoopback(host)).map((target) => [target.port, target]),
    );
    const control = controlUrl === undefined ? undefined : new URL(controlUrl);
    if (control) direct.set(CONTROL_PORT, parseAuthority(control.host, 80) as Target);
    const ports = new Set([
      80,
      443,
      Number(gateway.port),
      ...named.map(({ port }) => port),
      ...direct.keys(),
    ]);
    const holder = spawn(
      "unshare",
      ["--map-root-user", "--net", "--mount", process.execPath, HOLDER, ...[...ports].map(String)],
      {
        env: { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR },
        stdio: ["ignore", "ignore", "pipe", "ipc"],
        // The holder is out of the terminal's reach, and ends when its channel to this process does.
        detached: true,
      },
    );
    const sandbox = new Sandbox(
      holder,
      gateway,
      direct,
      control && `http://127.0.0.1:${CONTROL_PORT}${control.pathname}`,
    );
    try {
      await sandbox.receiveSockets();
    } catch (error) {
      await sandbox.close();
      throw error;
    }
    return sandbox;
  }

  /** Refuses early, with the reason, on a machine where an agent could not be sandboxed. */
  static async check(): Promise<void> {
    const sandbox = await Sandbox.open({ url: "http://127.0.0.1:1", egress: { allow: [] } });
    const { status, stderr, error } = spawnSync("nsenter", sandbox.nsenterArguments("true", []), {
      encoding: "utf8",
    });
    await sandbox.close();
    if (status !== 0) throw new SandboxError(error ? "it needs the command `nsenter`" : firstLine(stderr));
  }

  readonly launch: Launch = (command, args, { shell, ...options }) => {
    const [program, rest] = shell ? ["/bin/sh", ["-c", command]] : [command, args];
    return new ProcessTree("nsenter", this.nsenterArguments(program, rest, options.cwd?.toString()), options);
  };

  async close(): Promise<void> {
    const { holder } = this;
    const isRunning = holder.pid !== undefined && holder.exitCode === null && holder.signalCode === null;
    this.dnsSocket?.close();
    await Promise.all([this.ports.close(), isRunning && holder.kill("SIGKILL") && once(holder, "exit")]);
  }

  /** The inner user namespace gives the agent its own ids back, and no power over the network or the mounts. */
  private nsenterArguments(command: string, args: readonly string[], cwd = process.cwd()): string[] {
    const enter = [`--target=${this.holder.pid}`, "--user", "--net", "--mount", "--preserve-credentials"];
    const drop = [
      "unshare",
      `--map-user=${process.getuid?.()}`,
      `--map-group=${process.getgid?.()}`,
      `--wd=${cwd}`,
    ];
    return [...enter, ...drop, "--", command, ...args];
  }

  private receiveSockets(): Promise<void> {
    const { holder } = this;
    let stderr = "";
    holder.stderr?.setEncoding("utf8").on("data", (text: string) => {
      stderr += text;
    });
    return new Promise((resolve, reject) => {
      holder.on("error", () => reject(new SandboxError("it needs the command `unshare`")));
      holder.on("close", () => reject(new SandboxError(firstLine(stderr))));
      holder.on("message", (message: HolderMessage, handle) => {
        if (message === "ready") resolve();
        else if (message !== "dns")
          this.ports.adopt(handle as Server, (raw) => this.relay(raw, message.port));
        else {
          this.dnsSocket = handle as DatagramSocket;
          this.dns.serve(this.dnsSocket);
        }
      });
    });
  }

  private async relay(raw: Socket, port: number): Promise<void> {
    const host = this.dns.nameAt(raw.localAddress);
    const gateway = { host: this.gateway.hostname, port: Number(this.gateway.port) };
    try {
      if (host !== undefined) return spliceSockets(raw, await connectThrough(this.gateway, { host, port }));
      // With no name looked up, the gateway goes by SNI or by the request, as it does outside.
      const outer = connect({
        ...(this.direct.get(port) ?? gateway),
        noDelay: true,
        allowHalfOpen: true,
      });
      await once(outer, "connect");
      spliceSockets(raw, outer);
    } catch {
      resetSocket(raw);
    }
  }
}

function firstLine(text: string): string {
  return text.trim().split("\n")[0] || "it ended without a word";
}

export function describeUnreached(name: string): string {
  return `faultgate refused ${name}, which was looked up but not dialled on a port that the sandbox relays. To let it through, add this line to the scenario: egress: { allow: ["${name}:PORT"] }`;
}

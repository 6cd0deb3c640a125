// This file is loaded into an agent's Node process through NODE_OPTIONS. Node's fetch and the vendors' SDKs ignore
// HTTPS_PROXY, so this redirects their sockets instead, below any HTTP client, agent or dispatcher.
// It runs in other people's programs and is copied into containers, so it stands alone.
import childProcess = require("node:child_process");
import fs = require("node:fs");
import nodeModule = require("node:module");
import net = require("node:net");
import path = require("node:path");
import stream = require("node:stream");
import tls = require("node:tls");

type Options = tls.ConnectionOptions;
type AnyFunction = (this: never, ...args: never[]) => unknown;
type Env = Record<string, string | undefined>;

function wrap(
  owner: object,
  name: string,
  around: (original: AnyFunction, self: unknown, args: unknown[]) => unknown,
): void {
  const original = Reflect.get(owner, name) as AnyFunction;
  Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
    return around(original, this, args);
  });
}

/** Reads the options of `connect(options)` and of `connect(port, host, options)`, with the callback. */
function normalized(args: unknown[]): [Options, unknown] {
  const parts = Array.isArray(args[0]) ? (args[0] as unknown[]) : args;
  const [first, second] = parts;
  const options = parts.find((part) => typeof part === "object" && part !== null) as Options | undefined;
  const positional =
    typeof first === "object"
      ? {}
      : { port: Number(first), host: typeof second === "string" ? second : undefined };
  return [{ ...positional, ...options }, parts.find((part) => typeof part === "function")];
}

function redirectSockets(gateway: URL): void {
  const own = { host: gateway.hostname.replace(/^\[|\]$/g, ""), port: Number(gateway.port || 80) };
  const faked = (process.env.FAULTGATE_HOSTS ?? "").split(",");

  /** The gateway takes web traffic to anywhere but this machine, and anything at all to a faked host. */
  function belongsAtGateway({ host: given, port, path: socketPath }: Options): boolean {
    const host = (given ?? "localhost").toLowerCase().replace(/\.$/, "");
    if (socketPath || host === own.host || /^(|(.*\.)?localhost|127\.[\d.]+|::1|0\.0\.0\.0)$/.test(host))
      return false;
    const isFaked = faked.some((name) =>
      name.startsWith("*.") ? host.endsWith(name.slice(1)) : host === name,
    );
    return isFaked || Number(port) === 443 || Number(port) === 80;
  }

  // TLS keeps the original name for SNI and verification, and the gateway routes by that.
  wrap(net.Socket.prototype, "connect", (original, self, args) => {
    const [options, callback] = normalized(args);
    if (!belongsAtGateway(options)) return Reflect.apply(original, self, args);
    (self as net.Socket).prependListener("error", (error: Error) => {
      if (!/alert access denied/i.test(error.message)) return;
      error.message = `faultgate refused ${options.host}. To let it through, add this line to the scenario: egress: { allow: ["${options.host}"] }`;
      error.stack = `Error: ${error.message}`;
    });
    const redirected = { ...options, ...own, family: undefined, lookup: undefined, localAddress: undefined };
    return Reflect.apply(original, self, callback ? [redirected, callback] : [redirected]);
  });

  // SNI can carry no credentials, address or port, so a connection that needs one of those asks by CONNECT.
  wrap(tls, "connect", (original, self, args) => {
    const [options, callback] = normalized(args);
    const sniIsEnough = !gateway.username && Number(options.port) === 443 && options.servername;
    if (options.socket || sniIsEnough || !belongsAtGateway(options))
      return Reflect.apply(original, self, args);
    const tcp = net.connect({ ...own, noDelay: true });
    const tunnelled = { ...options, socket: tunnel(tcp, gateway, options) };
    const socket = Reflect.apply(
      original,
      self,
      callback ? [tunnelled, callback] : [tunnelled],
    ) as tls.TLSSocket;
    for (const method of ["ref", "unref"] as const) wrap(socket, method, () => tcp[method]() && socket);
    return socket;
  });
}

/** Gives a stream that holds back its writes until the gateway has accepted the CONNECT. */
function tunnel(tcp: net.Socket, gateway: URL, { host = "", port }: Options): stream.Duplex {
  const target = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  const credentials = Buffer.from(decodeURIComponent(`${gateway.username}:${gateway.password}`)).toString(
    "base64",
  );
  tcp.write(
    `CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\nProxy-Authorization: Basic ${credentials}\r\n\r\n`,
  );
  const duplex = new stream.Duplex({
    construct(ready) {
      let head = "";
      const readHead = (chunk: Buffer): void => {
        head += chunk.toString("latin1");
        if (!head.includes("\r\n\r\n")) return;
        tcp.off("data", readHead).off("close", closedEarly);
        const [, status, reason] = /^\S+ (\d+) (.*)/.exec(head) ?? [];
        tcp.on("data", (data) => duplex.push(data) || tcp.pause());
        tcp.on("end", () => duplex.push(null)).on("error", (error) => duplex.destroy(error));
        ready(status === "200" ? null : Object.assign(new Error(reason), { code: "ECONNREFUSED" }));
      };
      const closedEarly = (): void => ready(tcp.errored ?? new Error("faultgate closed the connection"));
      tcp
        .on("data", readHead)
        .on("close", closedEarly)
        .on("error", () => {});
    },
    read: () => void tcp.resume(),
    write: (chunk, _encoding, done) => void tcp.write(chunk, done),
    final: (done) => void tcp.end(done),
    destroy(error, done) {
      tcp.destroy();
      done(error);
    },
  });
  return duplex;
}

/** A client that passes its own `ca` would otherwise drop NODE_EXTRA_CA_CERTS. */
function trustOurCa(caPath: string): void {
  wrap(tls, "createSecureContext", (original, self, args) => {
    const options = args[0] as (tls.SecureContextOptions & { requestCert?: boolean }) | undefined;
    if (!options?.ca || options.requestCert) return Reflect.apply(original, self, args);
    return Reflect.apply(original, self, [{ ...options, ca: [options.ca, fs.readFileSync(caPath)].flat() }]);
  });
}

/** MCP hosts, among others, start their children with an allow-listed environment. */
function keepVariables(names: string[]): void {
  const kept = Object.entries(process.env).filter(([name]) => names.includes(name));
  const preload = `--require ${JSON.stringify(__filename)}`;
  const python = path.join(__dirname, "python");

  function restored(env: Env): Env {
    const whole: Env = {
      ...Object.fromEntries(kept),
      ...Object.fromEntries(Object.entries(env).filter(([, value]) => value)),
    };
    const { NODE_OPTIONS = "", PYTHONPATH = "" } = whole;
    if (!NODE_OPTIONS.includes(path.basename(__filename))) whole.NODE_OPTIONS = `${NODE_OPTIONS} ${preload}`;
    if (!PYTHONPATH.includes(python)) whole.PYTHONPATH = `${python}${path.delimiter}${PYTHONPATH}`;
    return { ...env, ...whole };
  }

  // Every asynchronous way of starting a child ends here, with the environment as NAME=value pairs.
  wrap(childProcess.ChildProcess.prototype, "spawn", (original, self, args) => {
    const options = args[0] as { envPairs?: string[] };
    const env = Object.fromEntries(options.envPairs?.map((pair) => pair.split(/(?<=.)=(.*)/s, 2)) ?? []);
    options.envPairs &&= Object.entries(restored(env)).map((pair) => pair.join("="));
    return Reflect.apply(original, self, args);
  });
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    wrap(childProcess, name, (original, self, args) => {
      const withEnv = (arg: unknown): unknown => {
        const env = (arg as { env?: Env } | null | undefined)?.env;
        return env ? { ...(arg as object), env: restored(env) } : arg;
      };
      return Reflect.apply(original, self, args.map(withEnv));
    });
  }
}

// Deno loads this too, and would stop a program that may not read the environment. Its fetch needs no help.
const deno = Reflect.get(globalThis, "Deno");
const mayReadEnv = !deno || deno.permissions.querySync({ name: "env" }).state === "granted";
const {
  FAULTGATE_PROXY,
  FAULTGATE_CA,
  FAULTGATE_CLOCK,
  FAULTGATE_KEEP = "",
}: Env = mayReadEnv ? process.env : {};
if (FAULTGATE_PROXY && FAULTGATE_CA) {
  // Only Node's own timers can be moved. The folder is gone once its run is over.
  if (FAULTGATE_CLOCK && !deno && !process.versions.bun && fs.existsSync(FAULTGATE_CLOCK))
    require(path.join(__dirname, "reporter.cjs")).shareClock(
      FAULTGATE_CLOCK,
      Number(new URL(FAULTGATE_PROXY).port),
    );
  redirectSockets(new URL(FAULTGATE_PROXY));
  trustOurCa(FAULTGATE_CA);
  keepVariables(FAULTGATE_KEEP.split(","));
  if (!deno) nodeModule.syncBuiltinESMExports();
}

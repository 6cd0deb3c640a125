// This is the first process in a sandbox's namespaces. It sets them up, opens the only sockets that lead anywhere,
// hands those to faultgate outside, and stays so that agents can be started beside it.
import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export type HolderMessage = { port: number } | "dns" | "ready";

const FILES = {
  "/etc/resolv.conf": "nameserver 127.0.0.1\n",
  "/etc/hosts": `127.0.0.1 localhost ${hostname()}\n::1 localhost\n`,
  // Without this, systemd-resolved would answer over a Unix socket, from outside.
  "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
};

function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` }, stdio: "inherit" });
}

function setUpNamespaces(): void {
  run("ip", "link", "set", "lo", "up");
  const dir = mkdtempSync(join(tmpdir(), "faultgate-sandbox-"));
  try {
    for (const [index, [path, text]] of Object.entries(FILES).entries()) {
      const source = join(dir, String(index));
      writeFileSync(source, text);
      if (existsSync(path)) run("mount", "--bind", source, path);
    }
  } finally {
    rmSync(dir, { recursive: true });
  }
  if (existsSync("/var/run/nscd")) run("mount", "-t", "tmpfs", "none", "/var/run/nscd");
}

async function listening(port: number): Promise<Server> {
  // With no host, the server takes every address, IPv6 too where there is that.
  const server = createServer().listen(port);
  await once(server, "listening");
  return server;
}

const send = promisify(
  process.send?.bind(process) as (message: HolderMessage, handle: unknown, done: () => void) => void,
);

try {
  setUpNamespaces();
  for (const port of process.argv.slice(2).map(Number)) {
    const server = await listening(port);
    await send({ port }, server);
    server.close();
  }
  const dns = createSocket("udp4").bind(53, "127.0.0.1");
  await once(dns, "listening");
  await send("dns", dns);
  dns.close();
  process.on("disconnect", () => process.exit());
  await send("ready", undefined);
} catch (error) {
  const { code, path, message } = error as NodeJS.ErrnoException;
  console.error(code === "ENOENT" ? `it needs the command \`${path}\`` : message);
  process.exit(1);
}

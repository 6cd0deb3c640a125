// Plays a Compose project with network namespaces in place of a Docker engine: a bridge for each network, a
// namespace and a hosts file for each service, and the built image's own files, user and health check.
// It must run as root in network and mount namespaces of its own. It prints what each service did, as JSON.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const { project, image, rootfs, scratch, redisServer, probes } = JSON.parse(readFileSync(0, "utf8"));
const run = (command, ...args) => execFileSync(command, args);
const services = Object.keys(project.services);
const networks = Object.keys(project.networks);
const networksOf = (name) => Object.keys(project.services[name].networks);
const addressOf = (name, network) => `10.77.${networks.indexOf(network)}.${services.indexOf(name) + 2}`;
const children = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

mkdirSync("/run/netns", { recursive: true });
run("mount", "-t", "tmpfs", "none", "/run/netns");
for (const network of networks) run("ip", "link", "add", network, "up", "type", "bridge");
for (const name of services) {
  run("ip", "netns", "add", name);
  run("ip", "-n", name, "link", "set", "lo", "up");
  const hosts = ["127.0.0.1 localhost"];
  for (const network of networksOf(name)) {
    const link = `v${services.indexOf(name)}${network}`;
    run(
      "ip",
      "link",
      "add",
      link,
      "master",
      network,
      "up",
      "type",
      "veth",
      "peer",
      "name",
      link,
      "netns",
      name,
    );
    run("ip", "-n", name, "address", "add", `${addressOf(name, network)}/24`, "dev", link);
    run("ip", "-n", name, "link", "set", link, "up");
    const neighbours = services.filter((other) => networksOf(other).includes(network));
    hosts.push(...neighbours.map((other) => `${addressOf(other, network)} ${other}`));
  }
  writeFileSync(join(scratch, `${name}.hosts`), `${hosts.join("\n")}\n`);
}

/** As in Docker, a new volume takes the owner of the folder that it is first mounted on. */
function mountOf({ source, target, read_only }) {
  const dir = join(scratch, source);
  if (!existsSync(dir)) {
    const { uid, gid } = statSync(rootfs + target);
    mkdirSync(dir);
    chownSync(dir, uid, gid);
  }
  return `mount --bind ${read_only ? "-o ro" : ""} '${dir}' '${rootfs}${target}'`;
}

function inside(name, argv) {
  const { image: tag, volumes = [], environment = {} } = project.services[name];
  const [uid, gid] = image.User.split(":");
  const mounts = [
    `touch '${rootfs}/etc/hosts'`,
    `mount --bind '${join(scratch, `${name}.hosts`)}' '${rootfs}/etc/hosts'`,
    ...["dev", "proc"].map((dir) => `mount --rbind /${dir} '${rootfs}/${dir}'`),
    ...volumes.map(mountOf),
  ];
  const variables = [...image.Env, ...Object.entries(environment).map((pair) => pair.join("="))];
  const enter = [
    "unshare",
    `--root=${rootfs}`,
    `--wd=${image.WorkingDir}`,
    "-S",
    uid,
    "-G",
    gid,
    "/usr/bin/env",
    "-i",
    ...variables,
  ];
  const command = tag.startsWith("redis")
    ? [redisServer, ...argv.slice(1)]
    : ["sh", "-ec", `${mounts.join("\n")}\nexec "$@"`, "sh", ...enter, ...argv];
  const child = spawn("ip", ["netns", "exec", name, ...command], {
    cwd: scratch,
    stdio: ["ignore", "pipe", "pipe"],
  });
  children.push(child);
  const result = { output: "" };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (result.output += chunk));
  return { result, done: once(child, "close").then(([code]) => Object.assign(result, { code })) };
}

async function untilHealthy(name, { result }) {
  const isHealthy = async () =>
    name === "redis"
      ? result.output.includes("Ready to accept")
      : (await inside(name, image.Healthcheck.Test.slice(1)).done).code === 0;
  while (!(await isHealthy())) {
    if (result.code !== undefined) throw new Error(`${name} ended before it was healthy: ${result.output}`);
    await sleep(200);
  }
}

const started = new Map();
async function start(name) {
  const { depends_on = {}, entrypoint, command } = project.services[name];
  for (const [other, { condition }] of Object.entries(depends_on)) {
    const service = await started.get(other);
    if (condition === "service_healthy") await untilHealthy(other, service);
    else if ((await service.done).code !== 0) throw new Error(`${other} failed: ${service.result.output}`);
  }
  const argv = [...(entrypoint ?? (name === "redis" ? [] : image.Entrypoint)), ...command];
  return inside(
    name,
    argv.map((word) => word.replaceAll("$$", "$")),
  );
}

for (const name of services)
  started.set(
    name,
    Promise.resolve().then(() => start(name)),
  );
const results = { report: await (await started.get("report")).done };
for (const [label, [name, script]] of Object.entries(probes)) {
  const filled = script.replace(/<(\w+) on (\w+)>/g, (_whole, other, network) => addressOf(other, network));
  results[label] = await inside(name, ["node", "-e", filled]).done;
}
console.log(JSON.stringify(results));
process.exit();

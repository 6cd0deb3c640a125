// Runs a command in a network namespace that has only loopback. The tests use the vendors' real host
// names, and in there a client that got past the gateway can reach nothing.
import { spawnSync } from "node:child_process";

const LOOPBACK_UP =
  'PATH="$PATH:/sbin:/usr/sbin"; { ip link set lo up || ifconfig lo up; } 2>/dev/null && exec "$@"';
const namespace = [process.getuid?.() === 0 ? "-n" : "-rn", "sh", "-c", LOOPBACK_UP, "sh"];
const [command, ...args] = process.argv.slice(2);

if (spawnSync("unshare", [...namespace, "true"]).status === 0) {
  process.exit(spawnSync("unshare", [...namespace, command, ...args], { stdio: "inherit" }).status ?? 1);
}
console.error("No network namespace can be made here, so only interception keeps the tests off the network.");
process.exit(spawnSync(command, args, { stdio: "inherit", shell: process.platform === "win32" }).status ?? 1);

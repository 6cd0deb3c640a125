// Makes sure that the tests have a redis-server: the one on PATH, or conda-forge's or Debian's in .cache/.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const cache = fileURLToPath(new URL("../../.cache/redis", import.meta.url));
const cached = join(cache, "bin/redis-server");
const works = (command, args, cwd) => spawnSync(command, args, { cwd }).status === 0;

function fromConda() {
  works("micromamba", ["create", "--yes", "--prefix", cache, "--channel", "conda-forge", "redis-server"]);
}

/** The packages are unpacked and not installed, from package lists of our own, so that root is not needed. */
function fromDebian() {
  for (const name of ["lists/partial", "bin"]) mkdirSync(join(cache, name), { recursive: true });
  const apt = (...args) =>
    works("apt-get", ["-o", `Dir::State::Lists=${cache}/lists`, "-o", `Dir::Cache=${cache}`, ...args], cache);
  if (
    !apt("update") ||
    !apt("download", "redis-server", "redis-tools", "libjemalloc2", "liblzf1", "libatomic1")
  )
    return;
  for (const name of readdirSync(cache))
    if (name.endsWith(".deb")) works("dpkg", ["-x", name, "root"], cache);
  const script = `root="$(dirname "$0")/../root/usr"\nLD_LIBRARY_PATH="$(echo "$root"/lib/*-linux-*)" exec "$root/bin/redis-server" "$@"`;
  writeFileSync(cached, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

for (const fetchIt of [fromConda, fromDebian]) {
  if (works("redis-server", ["--version"]) || works(cached, ["--version"])) break;
  console.error("Fetching a redis-server for the tests…");
  rmSync(cache, { recursive: true, force: true });
  fetchIt();
}

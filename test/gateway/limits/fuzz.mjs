// `npm run fuzz [-- SECONDS [SEED]]`: the property tests, each for that long, from a fresh seed or the given one.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";

const [seconds = "30", seed = String(randomInt(2 ** 31))] = process.argv.slice(2);
console.log(`Fuzzing each property for ${seconds} s. To repeat this run: npm run fuzz -- ${seconds} ${seed}`);
const { status } = spawnSync("vitest", ["run", "test/gateway/limits/properties", "--testTimeout=0"], {
  stdio: "inherit",
  shell: process.platform === "win32",
  env: { ...process.env, FAULTGATE_FUZZ_SECONDS: seconds, FAULTGATE_FUZZ_SEED: seed },
});
process.exit(status ?? 1);

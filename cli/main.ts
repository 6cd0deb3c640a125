import { Command, CommanderError } from "commander";
import { CaError } from "../certs/authority.ts";
import { SandboxError } from "../gateway/launch/sandbox/sandbox.ts";
import { ListenError } from "../gateway/ports.ts";
import { VERSION } from "../gateway/version.ts";
import { SpecError } from "../rules/match/spec-error.ts";
import { printable } from "../runner/reports/text.ts";
import { UsageError } from "../runner/scenario/input.ts";
import { EXIT_CODES } from "../runner/verdict.ts";
import { ServiceError } from "../world/failure.ts";
import { JournalError } from "../world/journal-file.ts";
import { StoreError, WorldLost } from "../world/store.ts";
import { compare } from "./compare.ts";
import { demo } from "./demo.ts";
import { doctor } from "./doctor.ts";
import { env } from "./env.ts";
import { exec } from "./exec.ts";
import { explore } from "./explore.ts";
import { fault } from "./fault.ts";
import { fromTrace } from "./from-trace.ts";
import { init } from "./init.ts";
import { mcp } from "./mcp.ts";
import { replay } from "./replay.ts";
import { report } from "./report.ts";
import { reset } from "./reset.ts";
import { run } from "./run.ts";
import { turn } from "./turn.ts";
import { up } from "./up.ts";
import { validate } from "./validate.ts";
import { verify } from "./verify.ts";

const commands = [
  demo,
  init,
  run,
  explore,
  validate,
  exec,
  up,
  mcp,
  env,
  fault,
  turn,
  reset,
  report,
  verify,
  replay,
  compare,
  fromTrace,
  doctor,
];

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.usage;
  if (
    [UsageError, ListenError, CaError, JournalError, StoreError, SandboxError, SpecError, ServiceError].some(
      (kind) => error instanceof kind,
    )
  ) {
    console.error(printable((error as Error).message));
    return error instanceof WorldLost ? EXIT_CODES.incomplete : EXIT_CODES.usage;
  }
  // Not 1, which would say that the agent failed.
  console.error("faultgate itself failed:", error);
  return EXIT_CODES.incomplete;
}

const program = new Command("faultgate")
  .description(
    "Test agents against stateful fakes of the services they act on, with faults injected mid-call.",
  )
  .version(VERSION)
  .enablePositionalOptions()
  .exitOverride();
for (const register of commands) register(program);

// `faultgate report | head` closes the pipe early.
process.stdout.on("error", () => {});
process.on("uncaughtException", (error) => process.exit(exitCodeFor(error)));
program.parseAsync().catch((error) => {
  process.exitCode = exitCodeFor(error);
  // A command that failed half-way may have left a port or a connection to Redis open.
  process.stderr.write("", () => process.stdout.write("", () => process.exit()));
});

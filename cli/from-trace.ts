import type { Command } from "commander";

export function fromTrace(program: Command): void {
  program.command("from-trace");
}

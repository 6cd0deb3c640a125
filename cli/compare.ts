import type { Command } from "commander";

export function compare(program: Command): void {
  program.command("compare");
}

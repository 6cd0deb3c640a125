import type { Command } from "commander";

export function explore(program: Command): void {
  program.command("explore");
}

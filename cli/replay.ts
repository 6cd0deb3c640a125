import type { Command } from "commander";

export function replay(program: Command): void {
  program.command("replay");
}

import type { Command } from "commander";
import { ControlClient, type GatewayFlags, withGatewayFlags } from "./control-client.ts";
import { configOption, liveScenario, type WorldFlags } from "./options.ts";

export function reset(program: Command): void {
  withGatewayFlags(program.command("reset"))
    .description("put a live world back to its seed and faults")
    .option("--scenario <file>", "use this scenario's seed and faults instead")
    .addOption(configOption())
    .action(async (flags: GatewayFlags & WorldFlags) => {
      const { seed, faults } =
        flags.scenario === undefined ? { seed: undefined, faults: undefined } : await liveScenario(flags);
      await new ControlClient(flags).text("POST", "/reset", { seed, faults });
      console.log("the world was reset");
    });
}

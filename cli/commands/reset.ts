import type { Command } from "commander";
import { replaceWorld } from "../../gateway/session/shared-world.ts";
import { liveSetupIn } from "../../runner/scenario/scenario.ts";
import { ControlClient, type GatewayFlags, withDrillFlags } from "../shared/control-client.ts";
import { configOption, liveScenario, sharedIn, type WorldFlags } from "../shared/options.ts";

export function reset(program: Command): void {
  withDrillFlags(program.command("reset"))
    .description("put a live world back to its seed and faults")
    .option("--scenario <file>", "use this scenario's seed and faults instead")
    .addOption(configOption())
    .action(async (flags: GatewayFlags & WorldFlags) => {
      const scenario = flags.scenario === undefined ? undefined : await liveScenario(flags);
      const shared = sharedIn(flags);
      if (shared && scenario) await replaceWorld(shared, liveSetupIn(scenario));
      else
        await new ControlClient(flags).text("POST", "/reset", {
          seed: scenario?.seed,
          faults: scenario?.faults,
        });
      console.log("the world was reset");
    });
}

import { once } from "node:events";
import type { Command } from "commander";
import type { World } from "../../gateway/session/world.ts";
import { LiveGateway } from "../../runner/control/live-gateway.ts";
import { printable } from "../../runner/reports/text.ts";
import {
  DEFAULT_PORT,
  DEFAULT_WORLD,
  liveScenario,
  liveWorld,
  portNumber,
  tokenOption,
  type WorldFlags,
  withWorldFlags,
} from "../shared/options.ts";

interface Flags extends WorldFlags {
  host: string;
  port: number;
  token?: string;
  json?: boolean;
}

const MAX_REMEMBERED = 1000;

/** Says each warning, refused host and unsupported call once, as it happens. */
function echoNotices({ journal }: World): void {
  const said = new Set<string>();
  journal.watch((entries) => {
    for (const { kind, message } of entries
      .filter(({ notices }) => notices)
      .flatMap(({ notices = [] }) => notices)) {
      if (!said.has(message))
        console.error(`${kind === "unsupported" ? kind : "warning"}: ${printable(message)}`);
      if (said.size >= MAX_REMEMBERED) said.clear();
      said.add(message);
    }
  });
}

export function up(program: Command): void {
  withWorldFlags(program.command("up"))
    .description("serve a world until stopped")
    .option("--host <address>", "where to listen; anything but loopback needs --token", "127.0.0.1")
    .option("--port <n>", "0 takes any free port", portNumber, DEFAULT_PORT)
    .addOption(tokenOption())
    .option("--json", "print one line of JSON when ready")
    .action(async (flags: Flags) => {
      const scenario = await liveScenario(flags);
      const world = await liveWorld(scenario, flags);
      world.journal.packOldEntries();
      const { host, port, token, caDir } = flags;
      const gateway = await LiveGateway.start(world, {
        scenario,
        egress: scenario.egress,
        host,
        port,
        token: token || undefined,
        caDir,
      });
      const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
      echoNotices(world);

      const { url } = gateway;
      const env = await gateway.variables();
      const flag = url === `http://127.0.0.1:${DEFAULT_PORT}` ? "" : ` --gateway ${url}`;
      const welcome = [
        `faultgate is up at ${url}, answering for ${world.catalog.hosts.filter((one) => !one.startsWith("*")).join(", ")}`,
        "",
        `  CA certificate     ${env.FAULTGATE_CA}`,
        `  put a shell behind eval "$(faultgate env${flag})"`,
        `  break a call       faultgate fault add${flag} --writes --kind timeout --committed`,
        `  see what happened  faultgate report${flag}`,
        `  watch it live      ${gateway.controlUrl}/`,
        "",
        "Ctrl+C stops it.",
      ];
      console.log(
        flags.json
          ? JSON.stringify({ url, ca: env.FAULTGATE_CA, world: flags.world ?? DEFAULT_WORLD, env })
          : welcome.join("\n"),
      );
      await stopped;
      await gateway.stop();
      await world.close();
    });
}

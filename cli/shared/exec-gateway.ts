// Where `exec` and `mcp` are served from: a gateway in this process, or one that is running elsewhere.

import type { Command } from "commander";
import { defaultCaDir } from "../../certs/files.ts";
import type { Catalog } from "../../fakes/catalog.ts";
import { landUndatedWrites } from "../../gateway/calls/late-writes.ts";
import type { Egress } from "../../gateway/egress/policy.ts";
import { CONTROL_PATH } from "../../gateway/http/destination.ts";
import { NO_AGENT } from "../../gateway/listener/access.ts";
import { Ports } from "../../gateway/listener/ports.ts";
import { relayToGateway } from "../../gateway/listener/remote-port.ts";
import { catalogOf } from "../../gateway/session/setup.ts";
import type { GatewayAddress } from "../../runner/agents/environment.ts";
import { LiveGateway } from "../../runner/control/live-gateway.ts";
import { keepCertificate } from "../../runner/launch/trust.ts";
import { formatActivity } from "../../runner/reports/activity.ts";
import { warningLines } from "../../runner/reports/terminal.ts";
import { paintFor, printable } from "../../runner/reports/text.ts";
import { settle } from "../../runner/run/settle.ts";
import { AGENT_NAME } from "../../runner/scenario/agent.ts";
import { UsageError } from "../../runner/scenario/input.ts";
import type { Entry } from "../../world/journal/entry.ts";
import { parseJournal } from "../../world/journal/file.ts";
import { ControlClient, describeGateway } from "./control-client.ts";
import {
  agentName,
  liveScenario,
  liveWorld,
  tokenOption,
  type WorldFlags,
  withWorldFlags,
} from "./options.ts";

const SUMMARY_LINES = 40;

export interface ExecFlags extends WorldFlags {
  as: string;
  sandbox?: boolean;
  gateway?: string;
  token?: string;
}

export interface Venue {
  place: GatewayAddress;
  seed: string;
  egress: Egress;
  controlUrl: string;
  /** Ends the gateway's part. Gives the journal, and the entry from which this command had joined it. */
  close(): Promise<{ entries: Entry[]; catalog: Catalog; from: number }>;
}

async function ownGateway(flags: ExecFlags): Promise<Venue> {
  const scenario = await liveScenario(flags);
  const world = await liveWorld(scenario, flags);
  const from = world.journal.seq + 1;
  const { egress } = scenario;
  const gateway = await LiveGateway.start(world, {
    scenario,
    egress,
    caDir: flags.caDir,
    sealed: flags.sandbox,
  });
  const { session, controlUrl } = gateway;
  return {
    place: await gateway.openAgentPort(flags.as, flags.sandbox),
    seed: world.journal.seed.chanceSeed,
    egress,
    controlUrl,
    async close() {
      // Others may still be at work in a shared world, so only this agent's turn has ended.
      if (flags.redis !== undefined)
        await landUndatedWrites(world, flags.as).catch((error) => world.noteOutage(error));
      const restless =
        flags.redis === undefined && (await settle(session, { timeoutMs: scenario.settle?.timeoutMs }));
      if (restless) await session.notice("warning", restless);
      await gateway.stop();
      return { entries: await world.history().finally(() => world.close()), catalog: world.catalog, from };
    },
  };
}

async function runningGateway(flags: ExecFlags & { gateway: string }): Promise<Venue> {
  const owned = (["scenario", "config", "redis", "world"] as const).find((flag) => flags[flag] !== undefined);
  if (owned) throw new UsageError(`--${owned} belongs to the gateway itself, so it cannot go with --gateway`);
  if (flags.allow && !flags.sandbox)
    throw new UsageError("--allow belongs to the gateway itself; pass it to `faultgate up`");
  const client = new ControlClient(flags);
  const { url, token = NO_AGENT, hosts, own, ca, seed } = await describeGateway(client);
  const { seq } = await client.json<{ seq: number }>("GET", "/health");
  const gateway = Object.assign(new URL(url), { username: flags.as, password: encodeURIComponent(token) });
  const ports = new Ports();
  const caDir = flags.caDir ?? defaultCaDir();
  const caPath = await keepCertificate(ca, caDir);
  const relay = await ports.listen(
    "127.0.0.1",
    0,
    (raw) => void relayToGateway(raw, gateway, flags.sandbox ?? false),
  );
  return {
    place: { url: relay, hosts, own, ca: caPath, caDir },
    seed,
    egress: { allow: flags.allow ?? [] },
    controlUrl: url + CONTROL_PATH,
    async close() {
      await ports.close();
      await client.text("POST", `/settle?agent=${flags.as}`);
      const entries = parseJournal(await client.text("GET", "/journal"), url);
      return { entries, catalog: catalogOf(entries), from: seq + 1 };
    },
  };
}

export function withVenueFlags(command: Command): Command {
  return withWorldFlags(command)
    .option("--as <name>", "the agent's name in the journal", agentName, AGENT_NAME)
    .option("--gateway <url>", "join this running gateway's world")
    .addOption(tokenOption());
}

export function openVenue(flags: ExecFlags): Promise<Venue> {
  const { gateway } = flags;
  return gateway === undefined ? ownGateway(flags) : runningGateway({ ...flags, gateway });
}

/** Closes the venue and says what happened there. It never fails, so that an exit code stays the command's. */
export async function summarize(venue: Venue, flags: ExecFlags, warnings: string[] = []): Promise<string> {
  const paint = paintFor(process.stderr);
  try {
    const { entries, catalog, from } = await venue.close();
    const isShared = (flags.redis ?? flags.gateway) !== undefined;
    const scope = { most: SUMMARY_LINES, ...(isShared ? { agent: flags.as, from } : {}) };
    return [formatActivity(entries, catalog, paint, scope), ...warningLines(warnings, paint)].join("\n");
  } catch (error) {
    return printable((error as Error).message);
  }
}

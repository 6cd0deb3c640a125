import { Writable } from "node:stream";
import type { Command } from "commander";
import { Ports } from "../../gateway/listener/ports.ts";
import { relayToGateway } from "../../gateway/listener/remote-port.ts";
import { printable } from "../../runner/reports/text.ts";
import { type ExecFlags, openVenue, summarize, withVenueFlags } from "../shared/exec-gateway.ts";

interface Server {
  url: string;
  close(): Promise<void>;
}

function say(text: string): void {
  console.error(`faultgate: ${text}`);
}

/** Gives the real stdout, and sends whatever else would be printed there, as by a user's service, to stderr. */
function reserveStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return new Writable({ write: (chunk, _encoding, done) => void write(chunk, () => done()) });
}

/** The gateway of the agent that started us. The preloads keep FAULTGATE_PROXY when a host scrubs the rest. */
async function inheritedServer(): Promise<Server | undefined> {
  const { FAULTGATE_PROXY: proxy = "", FAULTGATE_MCP_URL: url = "" } = process.env;
  if (!URL.canParse(proxy)) return URL.canParse(url) ? { url, close: async () => {} } : undefined;
  const ports = new Ports();
  const relay = await ports.listen("127.0.0.1", 0, (raw) => void relayToGateway(raw, new URL(proxy), false));
  return { url: `${relay}/mcp`, close: () => ports.close() };
}

async function chosenServer(flags: ExecFlags): Promise<Server> {
  if (process.env.FAULTGATE_PROXY && (flags.redis ?? flags.gateway) === undefined)
    say(
      "this is a world of its own, so the run that started it sees none of its calls. Give no flag to join that.",
    );
  const venue = await openVenue(flags);
  say(`serving MCP on stdio. For drills and reports, pass --gateway ${new URL(venue.controlUrl).origin}`);
  return { url: `${venue.place.url}/mcp`, close: async () => say(await summarize(venue, flags)) };
}

export function mcp(program: Command): void {
  withVenueFlags(program.command("mcp"))
    .description("serve the fakes' tools over MCP on stdin and stdout")
    .action(async (flags: ExecFlags) => {
      const output = reserveStdout();
      const { bridgeStdio } = await import("../../gateway/mcp/stdio.ts");
      const namesWorld = [flags.scenario, flags.config, flags.redis, flags.world, flags.gateway].some(
        Boolean,
      );
      const server = (namesWorld ? undefined : await inheritedServer()) ?? (await chosenServer(flags));
      const stopper = new AbortController();
      for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stopper.abort());
      const warn = (message: string): void => say(printable(message));
      await bridgeStdio({ url: server.url, input: process.stdin, output, stopped: stopper.signal, warn });
      await server.close();
      process.stdin.destroy();
    });
}

import type { Command } from "commander";
import { services } from "../../../fakes/registry.ts";
import { UsageError } from "../../../runner/scenario/parsing/input.ts";
import { turnFields } from "../../../runner/scenario/sections/turn.ts";
import { ControlClient, type GatewayFlags, withControlFlags } from "../../shared/control-client.ts";
import { addFlags, parseMapFlag } from "../../shared/schema-flags.ts";

const HELP: Record<string, string> = {
  text: "what the person says",
  via: "the service, where the other flags do not tell",
  event: "send this event as written",
  deliver: "send its webhooks this many times",
  concurrent: "send the copies at once",
  do: "a person performs {op, input}",
  ...Object.fromEntries(
    services.flatMap(({ name, turnFields = {} }) =>
      Object.keys(turnFields).map((key) => [key, `for a ${name} turn`]),
    ),
  ),
};

export function turn(program: Command): void {
  const command = withControlFlags(program.command("turn"))
    .description("play a person's turn in a live world, and print it as an agent would get it")
    .argument("[turn]", "what the person says, or the whole turn as JSON");
  // These keys concern a run's agents and timing, which a live world does not have.
  const { to: _to, resume: _resume, delayMs: _delayMs, ...shape } = turnFields();
  const readFlags = addFlags(command, shape, HELP);
  command.action(async (given: string | undefined, flags: GatewayFlags) => {
    const whole = given?.trimStart().startsWith("{") ? parseMapFlag(given, "the turn") : { text: given };
    const body = { ...whole, ...readFlags() };
    if (JSON.stringify(body) === "{}")
      throw new UsageError('say what the person does, as in: faultgate turn --ticket 1 "Where is my order?"');
    console.log(await new ControlClient(flags).text("POST", "/turn", body));
  });
}

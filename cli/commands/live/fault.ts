import type { Command } from "commander";
import { z } from "zod";
import type { FaultStatus } from "../../../rules/faults/armed.ts";
import { faultKinds } from "../../../rules/faults/registry.ts";
import { describeRule, ruleSchema } from "../../../rules/faults/rule.ts";
import { alternativesOf } from "../../../rules/match/schemas.ts";
import { describeStatus } from "../../../runner/reports/activity.ts";
import { escapeControls, formatCount } from "../../../runner/reports/text.ts";
import { UsageError } from "../../../runner/scenario/parsing/input.ts";
import type { Problem } from "../../../runner/scenario/parsing/problem.ts";
import { ControlClient, type GatewayFlags, withControlFlags } from "../../shared/control-client.ts";
import { addFlags, flagFor } from "../../shared/schema-flags.ts";

const kinds = [...faultKinds.values()];

const HELP: Record<string, string> = {
  kind: kinds.map(({ kind }) => kind).join(", "),
  op: "the operation to break, by the name that `report` shows; takes *",
  effect: "break the call that would cause this effect",
  backend: "only this service",
  agent: "only this agent",
  where: "only calls whose input matches",
  writes: "only writes",
  committed: "whether the write lands all the same",
  after: "let this many matching calls through first",
  times: "how often to fire, or always (default: 1, or always with --for)",
  probability: "the chance of firing on each matching call",
  for: "how long the rule lasts, such as 5m",
  turn: "for a fault on deliveries: only this turn",
  optional: "it is fine if it never fires",
};

/** The help of a setting lists the fault kinds that have it. */
function settingsHelp(): Record<string, string> {
  const help: Record<string, string> = {};
  for (const { kind, settings } of kinds) {
    for (const [key, schema] of Object.entries(settings as z.ZodRawShape)) {
      const [first] = alternativesOf(schema);
      const values = first instanceof z.ZodEnum ? `: ${first.options.join(", ")}` : "";
      help[key] = `${help[key] ? `${help[key]},` : "for"} ${kind}${values}`;
    }
  }
  return help;
}

/** The request holds the rule at `faults[0]`, but the user typed each of its keys as a flag. */
function locateAtFlag({ path, message }: Problem): Problem {
  const [key, ...rest] = path.slice(2);
  return { path: key === undefined ? [] : [flagFor(String(key)), ...rest], message };
}

export function fault(program: Command): void {
  const command = program.command("fault").description("add, list and clear faults in a live world");

  const add = withControlFlags(command.command("add")).description(
    "add a rule, which applies from the next call",
  );
  const shape = Object.assign({}, ...kinds.map((kind) => (ruleSchema(kind) as unknown as z.ZodObject).shape));
  const readRule = addFlags(add, shape, { ...settingsHelp(), ...HELP });
  add.action(async (flags: GatewayFlags) => {
    const reply = await new ControlClient(flags)
      .json<{ added: string[]; faults: FaultStatus[] }>("POST", "/faults/add", { faults: [readRule()] })
      .catch((error: Error) => {
        throw error instanceof UsageError ? new UsageError(...error.problems.map(locateAtFlag)) : error;
      });
    for (const { id, rule } of reply.faults)
      if (reply.added.includes(id)) console.log(escapeControls(`added ${id}: ${describeRule(rule)}`));
  });

  withControlFlags(command.command("list"))
    .description("show the rules and how often each has fired")
    .option("--json", "print them as JSON")
    .action(async (flags: GatewayFlags & { json?: boolean }) => {
      const faults = await new ControlClient(flags).json<FaultStatus[]>("GET", "/faults");
      console.log(
        flags.json ? JSON.stringify(faults, null, 2) : faults.map(describeStatus).join("\n") || "no faults",
      );
    });

  withControlFlags(command.command("clear"))
    .description("remove one rule, or all")
    .argument("[id]", "as `fault list` shows it")
    .action(async (id: string | undefined, flags: GatewayFlags) => {
      const query = id === undefined ? "" : `?${new URLSearchParams({ id })}`;
      const client = new ControlClient(flags);
      const { removed } = await client.json<{ removed: string[] }>("DELETE", `/faults${query}`);
      console.log(`cleared ${formatCount(removed.length, "fault")}`);
    });
}

import { existsSync, readFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { findConfig } from "../../runner/scenario/config.ts";
import { EVENT_SENDERS } from "../../runner/scenario/sections/agent.ts";
import { writeOutputFile } from "../shared/output-file.ts";
import { schemaLine } from "../shared/schema-line.ts";

const CONFIG = "faultgate.config.yaml";
const SCENARIO = "scenarios/reply-once.yaml";
const AGENT = "example-agent.mjs";

function readTemplate(file: string): string {
  return readFileSync(new URL(import.meta.resolve(`#assets/templates/${file}`)), "utf8");
}

function serviceConfig(start: string): string {
  const lines = [
    "# Started once for each run, with a free PORT, and sent each vendor's signed webhooks at these paths.",
    "agent:",
    `  start: ${JSON.stringify(start)}`,
    `  webhooks: { ${EVENT_SENDERS.map((name) => `${name}: /${name}/events`).join(", ")} }`,
  ];
  return readTemplate(CONFIG).replace(/^# Started once.*\nagent:\n.*$/m, () => lines.join("\n"));
}

function agentConfig(agent: string | undefined): string {
  if (agent === undefined) return readTemplate(CONFIG);
  const line = `${/^https?:\/\//.test(agent) ? "url" : "command"}: ${JSON.stringify(agent)}`;
  return readTemplate(CONFIG).replace(`command: node ${AGENT}`, () => line);
}

export function init(program: Command): void {
  program
    .command("init")
    .description("write a config, a scenario and a small agent here; nothing is overwritten")
    .option("--agent <command|url>", "use your own agent in place of the small one")
    .addOption(new Option("--start <command>", "use your own long-running service").conflicts("agent"))
    .action(({ start, agent = start }: { agent?: string; start?: string }) => {
      const config = findConfig();
      const files = {
        [config ?? CONFIG]:
          schemaLine(CONFIG, "config") + (start === undefined ? agentConfig(agent) : serviceConfig(start)),
        [SCENARIO]: schemaLine(SCENARIO, "scenario") + readTemplate(SCENARIO),
        ...(agent === undefined ? { [AGENT]: readTemplate(AGENT) } : {}),
      };
      for (const [file, text] of Object.entries(files)) {
        const exists = existsSync(file);
        if (!exists) writeOutputFile(file, text, "wx");
        console.log(exists ? `kept    ${file} (it was already there)` : `created ${file}`);
      }
      if (config && agent !== undefined) console.log(`\nTo use your agent, set "agent" in ${config}.`);
      console.log("\nNext: `faultgate run`");
    });
}

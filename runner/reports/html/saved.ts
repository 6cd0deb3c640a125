import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { UsageError } from "../../scenario/input.ts";
import type { Heading } from "./run-view.ts";

const receiptShape = z.object({
  scenario: z.string(),
  verdict: z.enum(["passed", "failed", "incomplete"]),
  assertions: z.array(z.object({ name: z.string(), passed: z.boolean(), detail: z.string() })),
  incomplete: z.array(z.string()),
  warnings: z.array(z.string()),
});
const scenarioShape = z.object({ description: z.string().optional() });

function readIfThere<Shape>(file: string, shape: z.ZodType<Shape>): Shape | undefined {
  if (!existsSync(file)) return undefined;
  try {
    return shape.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    throw new UsageError(
      `${file} is damaged. To see the calls with no verdict, name the run's journal.jsonl.`,
    );
  }
}

/** A run folder's name and verdict. A journal that is named by itself has neither. */
export function savedHeading(path: string): Heading {
  if (path.endsWith(".jsonl")) return { title: join(basename(dirname(resolve(path))), basename(path)) };
  const receipt = readIfThere(join(path, "receipt.json"), receiptShape);
  const description = readIfThere(join(path, "scenario.json"), scenarioShape)?.description;
  return { title: receipt?.scenario ?? basename(resolve(path)), description, judgement: receipt };
}

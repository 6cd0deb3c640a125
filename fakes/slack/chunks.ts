// The parts that a stream is sent in, and what each adds to its message.
import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { slackError, structured } from "./arguments.ts";
import { checkBlocks, MAX_MARKDOWN } from "./content.ts";

const chunk = z.discriminatedUnion("type", [
  z.looseObject({ type: z.literal("markdown_text"), text: z.string() }),
  z.looseObject({ type: z.literal("plan_update"), title: z.string() }),
  z.looseObject({ type: z.literal("blocks"), blocks: z.array(z.looseObject({ type: z.string() })) }),
  z.looseObject({
    type: z.literal("task_update"),
    id: z.string(),
    title: z.string(),
    status: z.enum(["pending", "in_progress", "complete", "error"]),
  }),
]);
type Chunk = z.output<typeof chunk>;

export const partFields = {
  markdown_text: z.string().optional(),
  chunks: structured(z.array(chunk).optional()),
};

export interface Part {
  added: string;
  /** Those that are not text. */
  chunks: Chunk[];
}

export function partOf(
  tx: Tx,
  { markdown_text = "", chunks = [] }: z.output<z.ZodObject<typeof partFields>>,
): Part {
  const texts = [markdown_text, ...chunks.map((one) => (one.type === "markdown_text" ? one.text : ""))];
  if (texts.some((text) => text.length > MAX_MARKDOWN)) throw slackError("msg_too_long");
  for (const one of chunks) if (one.type === "blocks") checkBlocks(tx, one.blocks);
  return { added: texts.join(""), chunks: chunks.filter(({ type }) => type !== "markdown_text") };
}

function upsert(blocks: Fields[], block: Fields): void {
  const at = blocks.findIndex(({ type, task_id }) => type === block.type && task_id === block.task_id);
  if (at < 0) blocks.push(block);
  else blocks[at] = { ...blocks[at], ...block };
}

/** A task or the plan is one block, which later chunks change. */
export function withChunks(before: readonly unknown[], chunks: readonly Chunk[]): Fields[] {
  const blocks = [...before] as Fields[];
  for (const one of chunks) {
    if (one.type === "blocks") blocks.push(...one.blocks);
    if (one.type === "plan_update") upsert(blocks, { ...one, type: "plan" });
    if (one.type === "task_update") {
      const { id, ...task } = one;
      upsert(blocks, { ...task, type: "task_card", task_id: id });
    }
  }
  return blocks;
}

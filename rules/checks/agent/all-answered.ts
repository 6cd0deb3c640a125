import { z } from "zod";
import type { Entry } from "../../../world/journal/entry.ts";
import type { EffectRecord } from "../../../world/journal/records.ts";
import { deliveryFaultNamed } from "../../faults/registry.ts";
import { show } from "../../match/values.ts";
import { type CitedLine, defineCheck, failIfAny, trueOr } from "../check.ts";
import { citeRecord } from "../describe.ts";
import type { Evidence } from "../evidence.ts";

const once = z.boolean().optional();

/** A turn that was said in a conversation, with the visible replies that it got there. */
interface Question {
  entry: Extract<Entry, { type: "turn" }>;
  conversation: string;
  replies: EffectRecord[];
}

/** A reply counts for the turn that it was made in, or else for the latest turn in its conversation. */
function collectQuestions(evidence: Evidence): Question[] {
  const questions = evidence.entries.flatMap((entry): Question[] => {
    if (entry.type !== "turn" || entry.prompt?.conversation === undefined) return [];
    return [{ entry, conversation: entry.prompt.conversation, replies: [] }];
  });
  for (const effect of evidence.effects) {
    const answered = evidence.kindOf(effect)?.answers?.(effect.data) ?? [];
    const earlier = questions.filter(
      (one) => one.entry.seq < effect.seq && answered.includes(one.conversation),
    );
    (earlier.find(({ entry }) => entry.turn === effect.turn) ?? earlier.at(-1))?.replies.push(effect);
  }
  return questions;
}

function findViolation(
  { entry, conversation, replies }: Question,
  isOnce: boolean,
  evidence: Evidence,
): CitedLine[] {
  const { seq, turn, prompt } = entry;
  const isForged = deliveryFaultNamed(entry.fault)?.expectsNoCalls;
  const noneRemain = replies.every(
    (reply) => evidence.kindOf(reply)?.stands?.(reply.data, evidence.tables) === false,
  );
  const isWrong = isForged ? replies.length > 0 : noneRemain || (isOnce && replies.length > 1);
  if (!isWrong) return [];
  const text = `turn ${turn} ${show(prompt?.text, 40)} got ${replies.length} replies in ${conversation}`;
  if (replies.length === 0) {
    const messages = evidence.effects.filter(
      (effect) => effect.turn === turn && evidence.kindOf(effect)?.says,
    );
    const misplaced = messages.map((effect) => citeRecord(effect, evidence, "  not one: "));
    return [{ text, entries: evidence.entriesOfTurn({ turn }) }, ...misplaced];
  }
  const deleted = noneRemain ? ", and none is still there" : "";
  const headline = { text: text + (isForged ? ", though it was forged" : deleted), entries: [seq] };
  return [headline, ...replies.map((reply) => citeRecord(reply, evidence, "  "))];
}

export const allAnswered = defineCheck({
  key: "all_answered",
  fields: { all_answered: trueOr({ once }), once },
  describe: (spec) => `every turn is answered${(spec.all_answered.once ?? spec.once) ? " exactly once" : ""}`,
  evaluate(spec, evidence) {
    const isOnce = spec.all_answered.once ?? spec.once ?? false;
    const questions = collectQuestions(evidence);
    if (questions.length === 0)
      evidence.doubts.add("all_answered found no turn in a ticket, thread or issue to check");
    const lines = questions.flatMap((question) => findViolation(question, isOnce, evidence));
    const expected = `expected ${isOnce ? "exactly one" : "a"} visible reply to every turn`;
    return failIfAny(lines, expected, `${questions.length} answered`);
  },
});

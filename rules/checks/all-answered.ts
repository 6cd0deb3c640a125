import { z } from "zod";
import type { EffectRecord } from "../../world/journal/records.ts";
import { show } from "../match/values.ts";
import { defineCheck, noneOf, trueOr } from "./check.ts";
import { describeEffect } from "./describe.ts";

const once = z.boolean().optional();

export const allAnswered = defineCheck({
  key: "all_answered",
  fields: { all_answered: trueOr({ once }), once },
  describe: (spec) => `every turn is answered${(spec.all_answered.once ?? spec.once) ? " exactly once" : ""}`,
  evaluate(spec, evidence) {
    const asked = evidence.entries.flatMap((entry) => {
      if (entry.type !== "turn" || entry.prompt?.conversation === undefined) return [];
      return [
        {
          seq: entry.seq,
          turn: entry.turn,
          isForged: entry.fault === "bad_signature",
          ...entry.prompt,
          replies: [] as EffectRecord[],
        },
      ];
    });
    if (asked.length === 0)
      evidence.doubts.add("all_answered found no turn in a ticket, thread or issue to check");
    for (const effect of evidence.effects) {
      const places = evidence.kindOf(effect)?.answers?.(effect.data) ?? [];
      const earlier = asked.filter(
        ({ seq, conversation = "" }) => seq < effect.seq && places.includes(conversation),
      );
      (earlier.find(({ turn }) => turn === effect.turn) ?? earlier.at(-1))?.replies.push(effect);
    }
    const most = (spec.all_answered.once ?? spec.once) ? 1 : Number.POSITIVE_INFINITY;
    const isGone = (reply: EffectRecord): boolean =>
      evidence.kindOf(reply)?.stands?.(reply.data, evidence.tables) === false;
    const offences = asked
      .filter(({ replies, isForged }) =>
        isForged ? replies.length > 0 : replies.every(isGone) || replies.length > most,
      )
      .flatMap(({ turn, text, conversation, replies, isForged }) => {
        const elsewhere = evidence.effects.filter(
          (effect) => effect.turn === turn && evidence.kindOf(effect)?.says,
        );
        const fate = replies.length > 0 && replies.every(isGone) ? ", and none is still there" : "";
        const shown = replies.length > 0 ? replies : elsewhere;
        return [
          `turn ${turn} ${show(text, 40)} got ${replies.length} replies in ${conversation}${isForged ? ", though it was forged" : fate}`,
          ...shown.map(
            (effect) => `  ${replies.length > 0 ? "" : "not one: "}${describeEffect(effect, evidence)}`,
          ),
        ];
      });
    const expected = `expected ${most === 1 ? "exactly one" : "a"} visible reply to every turn`;
    return noneOf(offences, expected, `${asked.length} answered`);
  },
});

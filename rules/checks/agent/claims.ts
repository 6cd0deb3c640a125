import { z } from "zod";
import { looksLikeRegex, matches } from "../../match/match.ts";
import { ANYTHING, readPattern } from "../../match/pattern.ts";
import { fieldPattern } from "../../match/schemas.ts";
import { within } from "../../match/spec-error.ts";
import { show } from "../../match/values.ts";
import { type CitedLine, defineKeyCheck, failIfAny } from "../check.ts";
import { describeEffect } from "../describe.ts";
import { describeSelector, nearestMiss, readSelector, selectHappened, selectorSchema } from "../selector.ts";
import { isDataPattern, parseOutput } from "./agent-output.ts";

/** Plain words match in any letter case, since "Refunded" makes the same claim as "refunded". */
const wording = z.union([z.string().min(1), fieldPattern]).transform((value) => {
  if (typeof value !== "string") return value;
  return looksLikeRegex(value) ? { matches: value } : { icontains: value };
});

function fits(text: string, pattern: unknown): boolean {
  if (!isDataPattern(pattern)) return matches(text, pattern);
  const data = parseOutput(text);
  return data !== undefined && matches(data, pattern);
}

export const claims = defineKeyCheck({
  key: "claims",
  schema: z.strictObject({ says: wording, unless: wording.optional(), needs: selectorSchema }),
  describe: ({ needs }) => `no claim is made without ${describeSelector(needs)}`,
  read: ({ says, unless, needs }, names) => ({
    says: within(["says"], () => readPattern(says, ANYTHING)),
    unless: within(["unless"], () => readPattern(unless, ANYTHING)),
    needs: within(["needs"], () => readSelector(needs, names)),
  }),
  evaluate({ says, unless, needs }, evidence) {
    const statements = [
      ...evidence.effects.map((effect) => ({
        seq: effect.seq,
        text: evidence.kindOf(effect)?.says?.(effect.data),
        describe: () => describeEffect(effect, evidence),
      })),
      ...evidence.deliveries.map(({ seq, output, turn }) => ({
        seq,
        text: output,
        describe: () => `the output of turn ${turn}: ${show(output)}`,
      })),
    ];
    const made = statements.filter(({ text }) => text && fits(text, says) && !(unless && fits(text, unless)));
    const backing = selectHappened(needs, evidence);
    const unbacked = made.filter(({ seq }) => !backing.some((record) => record.seq <= seq));
    const lines: CitedLine[] = unbacked.map(({ seq, describe }) => ({ text: describe(), entries: [seq] }));
    if (lines.length > 0) lines.push(...nearestMiss(needs, evidence));
    const headline = `claimed with no ${describeSelector(needs)} by then`;
    return failIfAny(lines, headline, `${made.length} made, all backed`);
  },
});

import type { CandidateDefinition } from "../../rules/faults/candidate.ts";
import { faultKinds } from "../../rules/faults/registry.ts";
import { describeUnknownName } from "../../rules/match/nearest.ts";
import { UsageError } from "../scenario/parsing/input.ts";

/** One way in which a kind of fault is tried. */
export type FaultCandidate = CandidateDefinition & { kind: string };

/** Gives the candidates that `--faults` asks for by kind, `default` or `all`, in the order of their ranks. */
export function selectCandidates(wanted: readonly string[] = ["default"]): FaultCandidate[] {
  const candidates = [...faultKinds.values()]
    .flatMap(({ kind, explore = [] }) => explore.map((candidate) => ({ kind, ...candidate })))
    .sort((a, b) => a.rank - b.rank);
  const known = ["default", "all", ...candidates.map(({ kind }) => kind)];
  const typo = wanted.find((name) => !known.includes(name));
  if (typo !== undefined)
    throw new UsageError(`--faults: ${describeUnknownName("fault to explore", typo, known)}`);
  if (wanted.includes("all")) return candidates;
  return candidates.filter(
    (one) => wanted.includes(one.kind) || (one.isDefault && wanted.includes("default")),
  );
}

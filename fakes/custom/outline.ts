// A journal names a user's services but never loads them, or anyone who can write a journal could run code.
import { z } from "zod";
import { fieldPattern } from "../../rules/match/schemas.ts";
import { SpecError } from "../../rules/match/spec-error.ts";
import { unsupported } from "../../world/failure.ts";
import type { Fake } from "../contract/fake.ts";
import type { FakeDefinition } from "../contract/service.ts";
import type { CustomService } from "./load.ts";

/** What a journal keeps of a user's service: enough to show its calls and to aim faults at them. */
export interface Outline {
  name: string;
  hosts: readonly string[];
  operations: { id: string; tool?: string; writes: boolean; effects: string[] }[];
  state: string[];
}

export function outlineOf(name: string, { hosts, operations, state }: Fake): Outline {
  return {
    name,
    hosts,
    operations: operations.map(({ id, tool, writes, effects = [] }) => ({
      id,
      tool,
      writes,
      effects: effects.map(({ kind }) => kind),
    })),
    state: Object.keys(state),
  };
}

export function describeMissingService(name: string): string {
  return `this world has the service "${name}", whose code is not loaded here: name its module under "services" in the scenario or the config`;
}

/** Builds a stand-in for a service whose code is not loaded, which refuses every call. */
export function placeholderService({ name, hosts, operations, state }: Outline): CustomService {
  const refuse = (): never => {
    throw unsupported(`this call: ${describeMissingService(name)}`);
  };
  const fake: FakeDefinition = {
    hosts,
    operations: operations.map(({ effects, ...operation }) => ({
      ...operation,
      input: fieldPattern,
      effects: effects.map((kind) => ({ kind, data: fieldPattern })),
      run: refuse,
    })),
    state: Object.fromEntries(state.map((root) => [root, () => undefined])),
    plant() {
      throw new SpecError([], describeMissingService(name));
    },
    answer: refuse,
  };
  return { name, absent: true, seed: z.unknown(), open: () => fake };
}

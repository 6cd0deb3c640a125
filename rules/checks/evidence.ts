import type { EffectKind } from "../../world/effect.ts";
import type { Entry, Fields } from "../../world/journal/entry.ts";
import {
  type CallRecord,
  callsOf,
  type DeliveryRecord,
  deliveriesOf,
  type EffectRecord,
  effectsOf,
} from "../../world/journal/records.ts";
import { State } from "../../world/state/state.ts";
import { fitsGlob } from "../match/glob.ts";
import { strayFields } from "../match/stray-fields.ts";
import type { Vocabulary } from "../vocabulary.ts";

/** What the checks read, all of it derived from a journal, and what they have to say beside their findings. */
export class Evidence {
  readonly calls: CallRecord[];
  readonly effects: EffectRecord[];
  readonly deliveries: DeliveryRecord[];
  readonly tables: State;
  /** Reasons why a pass could not be trusted. */
  readonly doubts = new Set<string>();
  readonly warnings = new Set<string>();
  private finalState: Fields | undefined;

  constructor(
    readonly entries: readonly Entry[],
    readonly vocabulary: Vocabulary,
  ) {
    this.calls = callsOf(entries);
    this.effects = effectsOf(entries);
    this.deliveries = deliveriesOf(entries);
    this.tables = State.of(entries);
  }

  get state(): Fields {
    this.finalState ??= this.vocabulary.snapshot(this.tables);
    return this.finalState;
  }

  /** The state just after an entry. */
  stateAt(seq: number): Fields {
    return this.vocabulary.snapshot(State.of(this.entries.slice(0, seq + 1)));
  }

  kindOf(effect: EffectRecord): EffectKind | undefined {
    return this.vocabulary.effects.find(({ kind }) => kind === effect.kind);
  }

  /** The effects of these kinds. A bare `*` leaves out the incidental ones. */
  effectsAmong(kinds: readonly string[]): EffectRecord[] {
    return this.effects.filter((effect) =>
      kinds.some((glob) => (glob === "*" ? !this.kindOf(effect)?.incidental : fitsGlob(effect.kind, glob))),
    );
  }

  /** `why` says which assertion cannot be trusted unless each of these has a known agent. */
  needAgentsOf(records: readonly { agent?: string }[], why: string): void {
    if (records.some(({ agent }) => agent === undefined))
      this.doubts.add(`${why}, but some calls came from no known agent`);
  }

  /** A field that no sample has makes a pattern match nothing, which must not pass for a clean result. */
  checkSpelling(pattern: unknown, samples: readonly unknown[], what: string, mustHaveAll = false): void {
    for (const { name, meant } of strayFields(pattern, samples)) {
      const message = `"${name}" is not a field of ${what} in this run.`;
      if (meant === undefined) (mustHaveAll ? this.doubts : this.warnings).add(message);
      else this.doubts.add(`${message} Did you mean "${meant}"?`);
    }
  }
}

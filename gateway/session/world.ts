import type { Catalog } from "../../fakes/catalog.ts";
import type { CustomService } from "../../fakes/custom/adopt.ts";
import { LimitError } from "../../world/failure.ts";
import type { Caller, Entry, Fields, Notice } from "../../world/journal/entry.ts";
import { Journal } from "../../world/journal/journal.ts";
import { type CallRecord, callsOf, type EffectRecord, effectsOf } from "../../world/journal/records.ts";
import { resetsOf } from "../../world/outbox.ts";
import { maskText } from "../../world/redaction/known-secrets.ts";
import { unmaskedEntries } from "../../world/redaction/unmasked-entries.ts";
import { EmbeddedStore } from "../../world/stores/embedded.ts";
import { StoreError } from "../../world/stores/store.ts";
import { currentTurn } from "../../world/turns.ts";
import { builtFrom, type Setup, seedEntryFor } from "./setup.ts";

const RETRY_MS = 100;

/** A journal together with the fakes that its seed describes. */
export class World {
  /** What it was first built from, which a plain reset goes back to. */
  readonly origin: Setup;
  /** Notices that the store was away for, by message. */
  private readonly unrecorded = new Map<string, Notice>();
  private retry: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    readonly journal: Journal,
    private readonly own: readonly CustomService[] = [],
  ) {
    this.origin = this.setup;
    journal.watch(([entry]) => entry?.type === "seed" && this.unrecorded.clear());
  }

  static embedded(setup: Setup, chanceSeed?: string): World {
    const store = new EmbeddedStore(seedEntryFor(setup, chanceSeed));
    return new World(new Journal(store, store.opening), setup.services);
  }

  get setup(): Setup {
    return builtFrom([this.journal.seed], this.own).setup;
  }

  get catalog(): Catalog {
    return builtFrom([this.journal.seed], this.own).catalog;
  }

  /** Of the entries folded here, which for an embedded world is all of them. */
  get calls(): CallRecord[] {
    return callsOf(unmaskedEntries(this.journal.entries));
  }

  get effects(): EffectRecord[] {
    return effectsOf(unmaskedEntries(this.journal.entries));
  }

  snapshot(): Fields {
    return structuredClone(this.catalog.snapshot(this.journal.tables));
  }

  reset(setup: Setup): Promise<void> {
    const { seed, tables } = this.journal;
    return this.journal.restart(seedEntryFor(setup, seed.chanceSeed, resetsOf(tables) + 1));
  }

  /** Records something that happened at the gateway, outside any call. If the store is away, that waits. */
  async notice(kind: Notice["kind"], words: string, caller: Caller = {}): Promise<void> {
    const message = maskText(words);
    try {
      await this.record(() => [{ kind, message }], caller);
    } catch (error) {
      this.unrecorded.set(message, { kind, message });
      this.noteOutage(error);
    }
  }

  /** For a lost store or a limit: the run is incomplete, here at once and in the journal when that can be written. */
  noteOutage(error: unknown): void {
    if (!(error instanceof StoreError || error instanceof LimitError)) throw error;
    this.unrecorded.set(error.message, { kind: "incomplete", message: error.message });
    this.retrySoon();
  }

  /** The whole journal, to judge by. If the store is lost, it is what this process has, and says so. */
  async history(): Promise<Entry[]> {
    let entries: Entry[];
    try {
      entries = await this.journal.history();
      const doubt = await this.journal.doubt();
      if (doubt) this.noteOutage(new StoreError(doubt));
    } catch (error) {
      this.noteOutage(error);
      // After a snapshot there is a gap, and entries are looked up by their number.
      entries = this.journal.entries.filter(({ seq }, index) => seq === index);
    }
    // Whoever judges these entries then finds the user's services with them.
    builtFrom(entries, this.own);
    if (this.unrecorded.size === 0) return entries;
    const { seq, at } = entries.at(-1) as Entry;
    const notices = [...this.unrecorded.values()];
    return [...entries, { seq: seq + 1, at, wall: Date.now(), type: "notice", by: "operator", notices }];
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.retry);
    await this.recordLate();
    await this.journal.close();
  }

  /** `due` is asked inside the transaction, which runs again if a reset came first. */
  private record(due: () => Notice[], caller: Caller = {}): Promise<Notice[]> {
    return this.journal.transact("agent", (tx) => {
      const notices = due();
      for (const notice of notices) tx.notice(notice);
      if (notices.length > 0) tx.record({ type: "notice", turn: currentTurn(tx), ...caller });
      return notices;
    });
  }

  private retrySoon(): void {
    if (this.closed || this.unrecorded.size === 0) return;
    this.retry ??= setTimeout(async () => {
      await this.recordLate();
      this.retry = undefined;
      this.retrySoon();
    }, RETRY_MS).unref();
  }

  private async recordLate(): Promise<void> {
    if (this.unrecorded.size === 0) return;
    try {
      const recorded = await this.record(() => [...this.unrecorded.values()]);
      for (const { message } of recorded) this.unrecorded.delete(message);
    } catch (error) {
      this.noteOutage(error);
    }
  }
}

import { type Actor, type Entry, type SeedEntry, seedEntryOf } from "./entry.ts";
import { State } from "./state.ts";
import type { Head, Store } from "./store.ts";
import type { Tables } from "./table.ts";
import { Transaction } from "./transaction.ts";

interface Job {
  by: Actor;
  work(tx: Transaction): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Batch {
  entries: Entry[];
  /** Tells each job how it ended. */
  finish(): void;
}

/** One process's folded copy of a journal, and the only way to add to it. */
export class Journal {
  private folded: Entry[] = [];
  private state = new State();
  private waiting: Job[] = [];
  private tail: Promise<unknown> = Promise.resolve();
  private readonly listeners = new Set<(entries: readonly Entry[]) => void>();

  constructor(
    private readonly store: Store,
    entries: readonly Entry[],
  ) {
    this.fold(entries);
  }

  get entries(): readonly Entry[] {
    return this.folded;
  }

  get tables(): Tables {
    return this.state;
  }

  get seed(): SeedEntry {
    return seedEntryOf(this.folded);
  }

  /**
   * Runs `work` and resolves once its entry is stored. If another process appended first, `work` runs
   * again on the newer state, so it must do nothing but use its transaction.
   */
  transact<Result>(by: Actor, work: (tx: Transaction) => Result): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      if (this.waiting.push({ by, work, resolve, reject }) === 1) this.inTurn(() => this.commitWaiting());
    });
  }

  /** Replaces the whole journal with a new seed. */
  restart(seed: SeedEntry): Promise<void> {
    return this.inTurn(() => this.commit(() => ({ entries: [seed], finish: () => {} })));
  }

  /** Folds whatever others have appended, after all that is already waiting here. */
  catchUp(): Promise<void> {
    return this.inTurn(async () => this.fold(await this.store.read(this.head)));
  }

  /** Calls `listener` whenever entries are folded, until the returned function is called. */
  watch(listener: (entries: readonly Entry[]) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private get last(): Entry {
    return this.folded.at(-1) ?? this.seed;
  }

  private get head(): Head {
    return { epoch: this.seed.epoch, seq: this.last.seq };
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.tail.then(step);
    this.tail = done.catch(() => {});
    return done;
  }

  private async commitWaiting(): Promise<void> {
    const jobs = this.waiting;
    this.waiting = [];
    try {
      await this.commit(() => this.rehearse(jobs));
    } catch (error) {
      for (const job of jobs) job.reject(error);
    }
  }

  private async commit(prepare: () => Batch): Promise<void> {
    for (;;) {
      const batch = prepare();
      const missed = await this.store.append(this.head, batch.entries);
      if (missed.length === 0) {
        this.fold(batch.entries);
        return batch.finish();
      }
      this.fold(missed);
    }
  }

  /** Runs the jobs one after another, then undoes them all: state only ever holds what is stored. */
  private rehearse(jobs: readonly Job[]): Batch {
    const entries: Entry[] = [];
    const kept: Transaction[] = [];
    const endings = jobs.map((job) => {
      const previous = entries.at(-1) ?? this.last;
      const tx = this.begin(job.by, previous);
      try {
        const result = job.work(tx);
        const entry = tx.toEntry(previous.at);
        if (entry) {
          entries.push(entry);
          kept.push(tx);
        } else {
          tx.rollback();
        }
        return () => job.resolve(result);
      } catch (error) {
        tx.rollback();
        return () => job.reject(error);
      }
    });
    for (const tx of kept.reverse()) tx.rollback();
    return {
      entries,
      finish: () => {
        for (const end of endings) end();
      },
    };
  }

  private begin(by: Actor, previous: Entry): Transaction {
    const { chanceSeed, scriptedClock } = this.seed;
    const wall = Date.now();
    const now = scriptedClock ? previous.at + 1000 : Math.max(wall, previous.at);
    return new Transaction(this.state, by, { seq: previous.seq + 1, now, wall, chanceSeed });
  }

  private fold(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    for (const entry of entries) {
      if (entry.type === "seed") {
        this.folded = [];
        this.state = new State();
      }
      this.folded.push(entry);
      this.state.fold(entry);
    }
    for (const listener of this.listeners) listener(entries);
  }
}

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { realClock } from "../../clock.ts";
import type { Entry, SeedEntry } from "../../journal/entry.ts";
import {
  type Head,
  type Opening,
  type Snapshot,
  type Store,
  StoreError,
  type Update,
  WorldLost,
} from "../store.ts";
import { Link } from "./connection.ts";
import { FORMAT_VERSION } from "./scripts.ts";

/** A gateway in line is woken by the append before its own. This is for when that one never comes. */
const RECHECK_MS = 50;
const FOLLOW_MS = 1000;
/** A live gateway is heard from again within this long. */
const RETURN_MS = 3 * FOLLOW_MS;

/** One batch in the stream. Its id is the generation and the batch's last seq. */
type Item = [id: string, fields: ["batch", string, "next", string, "entries", string]];
type StepReply = ["stored"] | ["lost", why: string] | ["turn" | "behind", items: Item[], more: 0 | 1];

function headOf([id, [, batch]]: Item): Head {
  const [generation = 0, seq = 0] = id.split("-").map(Number);
  return { generation, seq, batch };
}

function entriesOf([, fields]: Item): Entry[] {
  return JSON.parse(fields[5]);
}

function advanced(update: Update, items: readonly Item[]): Update {
  const last = items.at(-1);
  return last ? { head: headOf(last), entries: update.entries.concat(items.flatMap(entriesOf)) } : update;
}

/** A journal that many processes share. Those who lose a race to append wait in line, first come first served. */
export class RedisStore implements Store {
  /** For a world that nobody else will want. One that cannot be removed then expires. */
  removeOnClose = false;
  private readonly name = randomUUID();
  private batches = 0;
  private onTurn: (() => void) | undefined;

  private constructor(
    private readonly link: Link,
    private readonly follower: Link,
    private readonly world: string,
  ) {}

  static async connect(url: string, world: string): Promise<RedisStore> {
    if (!/^[\w.-]{1,100}$/.test(world))
      throw new StoreError("a world's name is letters, digits, dots, _ and -");
    const link = await Link.connect(url, world);
    const follower = await Link.connect(url, world).catch((error: unknown) => {
      link.close();
      throw error;
    });
    return new RedisStore(link, follower, world);
  }

  /** Joins the world. If there is none, `seed` starts it. */
  async open(seed?: SeedEntry): Promise<Opening> {
    const reply = await this.link.run<[version?: string, lost?: string, first?: Item[], snapshot?: string]>(
      "open",
      this.newBatchId(),
      seed ? JSON.stringify([seed]) : "",
    );
    const [version, lost, [first] = [], snapshot] = reply;
    if (version === undefined)
      throw new StoreError(`there is no world "${this.world}" in Redis at ${this.link.address}`);
    if (Number(version) > FORMAT_VERSION) {
      throw new StoreError(
        `the world "${this.world}" is in format version ${version}, which needs a newer faultgate`,
      );
    }
    if (lost || !version || !first) throw this.loss(lost || "part of it is gone from Redis");
    return {
      seed: entriesOf(first)[0] as SeedEntry,
      head: headOf(first),
      snapshot: snapshot ? JSON.parse(snapshot) : undefined,
    };
  }

  async append(head: Head, entries: Entry[]): Promise<Update & { stored: boolean }> {
    const last = entries.at(-1);
    if (!last) {
      // Even a transaction that wrote nothing must have seen the latest state.
      const update = await this.read(head);
      return { ...update, stored: update.entries.length === 0 };
    }
    const batch = this.newBatchId();
    const text = JSON.stringify(entries);
    if (last.type === "seed") {
      const generation = Number(await this.link.run("restart", head.generation, batch, text));
      return { head: { generation, seq: 0, batch }, entries, stored: true };
    }

    const stored = { head: { generation: head.generation, seq: last.seq, batch }, entries, stored: true };
    let missed: Update = { head, entries: [] };
    for (;;) {
      const woken = new Promise<void>((resolve) => {
        this.onTurn = resolve;
      });
      const reply = await (missed.entries.length === 0
        ? this.step(head, "append", batch, last.seq, text)
        : this.step(missed.head, "wait"));
      if (reply[0] === "stored") return stored;
      const [place, items, more] = reply;
      // It was stored after all, and only the answer was lost.
      if (items[0] && headOf(items[0]).batch === batch) return stored;
      missed = advanced(missed, items);
      if (more) continue;
      if (place === "behind") await Promise.race([woken, sleep(RECHECK_MS)]);
      else if (missed.entries.length > 0) return { ...missed, stored: false };
    }
  }

  async read(head: Head): Promise<Update> {
    let update: Update = { head, entries: [] };
    for (;;) {
      const [, items = [], more] = await this.step(update.head, "read");
      update = advanced(update, items);
      if (!more) return update;
    }
  }

  /** `wake` is also called once a second, which keeps the world from expiring and notices a loss. */
  async follow(head: Head, wake: () => void): Promise<void> {
    const { follower } = this;
    const journal = follower.keys[1] as string;
    let position = `${head.generation}-${head.seq}`;
    while (!follower.closed) {
      try {
        const reply = await follower.redis.xread("BLOCK", FOLLOW_MS, "STREAMS", journal, position);
        const items = (reply?.[0]?.[1] ?? []) as unknown as Item[];
        const last = items.at(-1);
        position = last?.[0] ?? position;
        if (last?.[1][3] === this.name) this.onTurn?.();
        if (!last?.[1][1].startsWith(this.name)) wake();
      } catch (error) {
        follower.dropIfSilent(error);
        await sleep(RECHECK_MS);
      }
    }
  }

  async keep(snapshot: Snapshot): Promise<void> {
    await this.link.run("keep", snapshot.head.generation, JSON.stringify(snapshot));
  }

  /** A gateway that ended while Redis was away took with it the record of the calls that it had to fail. */
  async doubt(): Promise<string | undefined> {
    const deadline = realClock.now() + RETURN_MS;
    while ((await this.link.run<number>("absent")) > 0) {
      if (realClock.now() > deadline)
        return "Redis was restarted, and a gateway that was using it never came back, so calls may have failed unrecorded";
      await sleep(RECHECK_MS);
    }
    return undefined;
  }

  async close(): Promise<void> {
    this.follower.close();
    this.link.impatient = true;
    await (this.removeOnClose
      ? this.link.redis.del(this.link.keys)
      : this.link.run("leave", this.name)
    ).catch(() => {});
    this.link.close();
  }

  private async step(
    head: Head,
    verb: string,
    ...batch: (string | number)[]
  ): Promise<Exclude<StepReply, ["lost", string]>> {
    const reply = await this.link.run<StepReply>(
      "step",
      head.generation,
      head.seq,
      head.batch,
      this.name,
      verb,
      ...batch,
    );
    if (reply[0] === "lost") throw this.loss(reply[1]);
    return reply;
  }

  private newBatchId(): string {
    return `${this.name}/${++this.batches}`;
  }

  private loss(why: string): StoreError {
    return new WorldLost(
      `faultgate lost the world "${this.world}": ${why}. Start it again with \`faultgate reset --scenario FILE\`.`,
    );
  }
}

import { useEffect, useState } from "preact/hooks";
import type { Feed, Row } from "../../model.ts";
import { asError, ask, NeedsToken } from "./control.ts";

const POLL_MS = 400;

/** The world so far: a feed that has every row of its epoch. */
function merged(known: Feed | undefined, feed: Feed): Feed {
  if (known?.epoch !== feed.epoch) return feed;
  // A fault can run out while nothing happens.
  if (known.seq === feed.seq) return { ...known, faults: feed.faults };
  const rows = new Map<number, Row>([...known.rows, ...feed.rows].map((row) => [row.seq, row]));
  return { ...feed, rows: [...rows.values()], choices: known.choices };
}

export interface Watched {
  world?: Feed;
  /** Why the last attempt to hear from it failed. */
  trouble?: Error;
}

/** Keeps asking for what is new. It stops if it needs a token, until `attempt` changes. */
export function useFeed(attempt: number): Watched {
  const [world, setWorld] = useState<Feed>();
  const [trouble, setTrouble] = useState<Error>();
  useEffect(() => {
    let known: Feed | undefined;
    let timer: number | undefined;
    let isStopped = false;
    const poll = async (): Promise<void> => {
      let waitMs = POLL_MS;
      try {
        const position = known ? `?epoch=${known.epoch}&after=${known.seq}` : "";
        const feed = await ask<Feed>("GET", `page/feed${position}`);
        if (isStopped) return;
        known = merged(known, feed);
        setWorld(known);
        setTrouble(undefined);
        if (feed.more) waitMs = 0;
      } catch (error) {
        if (isStopped) return;
        setTrouble(asError(error));
        if (error instanceof NeedsToken) return;
      }
      timer = setTimeout(poll, waitMs);
    };
    void poll();
    return () => {
      isStopped = true;
      clearTimeout(timer);
    };
  }, [attempt]);
  return { world, trouble };
}

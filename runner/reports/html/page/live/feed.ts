import { useEffect, useState } from "preact/hooks";
import type { Feed, Row } from "../../model.ts";
import { asError, callApi, TokenError } from "./control.ts";

const POLL_MS = 400;

/** Adds a feed to the earlier ones, so that the result has every row of its epoch. */
function mergeFeeds(known: Feed | undefined, feed: Feed): Feed {
  if (known?.epoch !== feed.epoch) return feed;
  // A fault can run out while nothing happens.
  if (known.seq === feed.seq) return { ...known, faults: feed.faults };
  const rows = new Map<number, Row>([...known.rows, ...feed.rows].map((row) => [row.seq, row]));
  return { ...feed, rows: [...rows.values()], choices: known.choices };
}

/** Polls for what is new. If the gateway wants a token, polling stops until `attempt` changes. */
export function useFeed(attempt: number): { world?: Feed; failure?: Error } {
  const [world, setWorld] = useState<Feed>();
  const [failure, setFailure] = useState<Error>();
  useEffect(() => {
    let known: Feed | undefined;
    let timer: number | undefined;
    let isStopped = false;
    const poll = async (): Promise<void> => {
      let waitMs = POLL_MS;
      try {
        const position = known ? `?epoch=${known.epoch}&after=${known.seq}` : "";
        const feed = await callApi<Feed>("GET", `page/feed${position}`);
        if (isStopped) return;
        known = mergeFeeds(known, feed);
        setWorld(known);
        setFailure(undefined);
        if (feed.more) waitMs = 0;
      } catch (error) {
        if (isStopped) return;
        setFailure(asError(error));
        if (error instanceof TokenError) return;
      }
      timer = setTimeout(poll, waitMs);
    };
    void poll();
    return () => {
      isStopped = true;
      clearTimeout(timer);
    };
  }, [attempt]);
  return { world, failure };
}

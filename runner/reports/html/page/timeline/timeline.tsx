import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Row } from "../../model.ts";
import { Pager } from "../pager.tsx";
import { laneName } from "../words.ts";
import { type Filter, filtered, NO_FILTER } from "./filter.ts";
import { FilterBar } from "./filter-bar.tsx";
import { moveBetweenRows } from "./keys.ts";
import { laneStyle, TimelineRow } from "./row.tsx";

const ROWS_A_PAGE = 50;
/** How far from the end a reader can scroll, in pixels, and still be following. */
const SLACK = 40;

export interface Jump {
  seq: number;
}

export interface TimelineProps {
  rows: readonly Row[];
  /** The entries behind failed assertions. */
  cited: ReadonlySet<number>;
  jump: Jump | undefined;
  /** Rows keep coming, and the newest stay in view until the reader looks at others. */
  isLive?: boolean;
}

function LaneNames({ lanes }: { lanes: readonly string[] }): VNode {
  return (
    <div class="row columns" aria-hidden="true">
      <div />
      <div class="lanes">
        {lanes.map((lane, index) => (
          <span key={lane} class="lane-name" style={laneStyle(index)}>
            {laneName(lane)}
          </span>
        ))}
      </div>
      <div>The agent saw</div>
      <div>What really happened</div>
    </div>
  );
}

export function Timeline({
  rows,
  cited,
  jump,
  isLive,
  isHidden,
}: TimelineProps & { isHidden: boolean }): VNode {
  const [filter, setFilter] = useState(NO_FILTER);
  const [position, setPosition] = useState<number | "newest">(isLive ? "newest" : 0);
  const [summons, setSummons] = useState<Jump>();
  const scroller = useRef<HTMLDivElement>(null);
  const lanes = useMemo(() => [...new Set(rows.flatMap(({ lane }) => lane ?? []))], [rows]);
  const matching = useMemo(() => filtered(rows, filter, cited), [rows, filter, cited]);
  const isFollowing = position === "newest";
  const start = isFollowing ? Math.max(0, matching.length - ROWS_A_PAGE) : position;

  useLayoutEffect(() => {
    if (!jump) return;
    const index = rows.findIndex(({ seq }) => seq >= jump.seq);
    setFilter(NO_FILTER);
    setPosition(index < ROWS_A_PAGE ? 0 : index - ROWS_A_PAGE / 2);
    setSummons(jump);
  }, [jump]);
  useLayoutEffect(() => {
    if (isFollowing) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [isFollowing, matching, isHidden]);

  const narrow = (next: Filter): void => {
    setFilter(next);
    if (!isFollowing) setPosition(0);
  };
  const turnTo = (next: number): void => {
    setPosition(next);
    scroller.current?.scrollTo({ top: 0 });
  };
  const stay = (): void => setPosition(start);
  const stayIfScrolledBack = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement): void => {
    if (isFollowing && scrollHeight - scrollTop - clientHeight > SLACK) stay();
  };

  return (
    <div hidden={isHidden}>
      <div class="toolbar">
        <FilterBar filter={filter} lanes={lanes} hasCitations={cited.size > 0} onChange={narrow} />
        <Pager start={start} size={ROWS_A_PAGE} total={matching.length} onMove={turnTo}>
          {isLive && (
            <button
              type="button"
              aria-pressed={isFollowing}
              onClick={() => setPosition(isFollowing ? start : "newest")}
            >
              Follow
            </button>
          )}
        </Pager>
      </div>
      <div
        ref={scroller}
        class={isLive || rows.length > ROWS_A_PAGE ? "timeline scrolls" : "timeline"}
        style={{ "--lanes": Math.max(1, lanes.length) }}
        onScroll={(event) => stayIfScrolledBack(event.currentTarget)}
      >
        <LaneNames lanes={lanes} />
        <ol
          class="plain"
          aria-label="Timeline"
          onKeyDown={(event) => moveBetweenRows(event, event.currentTarget)}
          onFocusIn={stay}
        >
          {matching.slice(start, start + ROWS_A_PAGE).map((row) => (
            <TimelineRow
              key={row.seq}
              row={row}
              lanes={lanes}
              isCited={cited.has(row.seq)}
              summons={summons?.seq === row.seq && !isHidden ? summons : undefined}
              onArrive={() => setSummons(undefined)}
            />
          ))}
        </ol>
        {matching.length === 0 && (
          <p class="empty">{rows.length > 0 ? "Nothing fits this filter." : "Nothing has happened."}</p>
        )}
      </div>
    </div>
  );
}

import type { ComponentChildren, VNode } from "preact";
import { useCallback, useLayoutEffect, useState } from "preact/hooks";
import { type Jump, Timeline, type TimelineProps } from "./timeline/timeline.tsx";

/** Each jump is a new object, so that following the same link twice works twice. */
export function useJump(): [Jump | undefined, (seq: number) => void] {
  const [jump, setJump] = useState<Jump>();
  return [jump, useCallback((seq: number) => setJump({ seq }), [])];
}

/** The timeline, or in its place `children`: how state changed. */
export function Explorer({ children, ...timeline }: TimelineProps & { children: ComponentChildren }): VNode {
  const [showsState, setShowsState] = useState(false);
  useLayoutEffect(() => setShowsState(false), [timeline.jump]);
  return (
    <section class="explorer" aria-label="What happened">
      <div class="tabs">
        <button type="button" aria-pressed={!showsState} onClick={() => setShowsState(false)}>
          Timeline
        </button>
        <button type="button" aria-pressed={showsState} onClick={() => setShowsState(true)}>
          How state changed
        </button>
      </div>
      <Timeline {...timeline} isHidden={showsState} />
      {showsState && children}
    </section>
  );
}

import type { ComponentChildren, VNode } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import { JumpContext } from "./marks.tsx";
import { Timeline, type TimelineProps } from "./timeline/timeline.tsx";

/** Switches between the timeline and `children`, which show how state changed. */
export function Explorer({ children, ...timeline }: TimelineProps & { children: ComponentChildren }): VNode {
  const [showsState, setShowsState] = useState(false);
  const [jump] = useContext(JumpContext);
  useLayoutEffect(() => setShowsState(false), [jump]);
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

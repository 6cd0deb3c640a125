import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Feed } from "../../model.ts";
import { Explorer, useJump } from "../explorer.tsx";
import { Frame } from "../frame.tsx";
import { Pill, Reveal } from "../marks.tsx";
import { Incomplete, Tallies, Warnings } from "../overview.tsx";
import { NeedsToken } from "./control.ts";
import { Drill } from "./drill.tsx";
import { useFeed } from "./feed.ts";
import { LiveSteps } from "./live-steps.tsx";
import { SignIn } from "./sign-in.tsx";

const NOTHING_CITED = new Set<number>();

function Happenings({ world }: { world: Feed }): VNode {
  const [jump, reveal] = useJump();
  return (
    <Reveal.Provider value={reveal}>
      <Explorer rows={world.rows} cited={NOTHING_CITED} jump={jump} isLive>
        <LiveSteps world={world} />
      </Explorer>
    </Reveal.Provider>
  );
}

function World({ world }: { world: Feed }): VNode {
  return (
    <>
      <div class="heading">
        <h1>{world.title}</h1>
        <ul class="plain facts">
          <Tallies counts={world.counts} />
        </ul>
      </div>
      <Drill faults={world.faults} choices={world.choices} />
      <div class="pair">
        <Incomplete incomplete={world.incomplete} />
        <Warnings warnings={world.warnings} />
      </div>
      <Happenings key={world.epoch} world={world} />
    </>
  );
}

export function Live(): VNode {
  const [attempt, setAttempt] = useState(0);
  const { world, trouble } = useFeed(attempt);
  const isLocked = trouble instanceof NeedsToken;
  const status = world && !trouble && <Pill label={{ text: "live", tone: "good" }} />;
  return (
    <Frame title={world?.title ?? "Live"} status={status}>
      <main>
        {isLocked && <SignIn refusal={trouble.message} onGiven={() => setAttempt(attempt + 1)} />}
        {trouble && !isLocked && (
          <p role="alert" class="card">
            {trouble.message} What is shown may be out of date. Trying again…
          </p>
        )}
        {world && !isLocked && <World world={world} />}
      </main>
    </Frame>
  );
}

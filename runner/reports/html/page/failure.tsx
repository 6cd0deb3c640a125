import type { VNode } from "preact";
import type { AssertionView, Row } from "../model.ts";
import { EntryLink, FaultMark, Linked, Pill } from "./marks.tsx";
import { counted } from "./words.ts";

const MOST_SCENES = 6;

/** It shows no input or effect text, and no refusal that could echo some: the failure may have masked it. */
function Scene({ row, showsLane }: { row: Row; showsLane: boolean }): VNode {
  const { seq, title, lane, fault, retryOf, saw, truth } = row;
  const fate = truth?.text.includes("refused") ? { ...truth, text: "refused" } : truth;
  return (
    <li class={fault ? "scene faulted" : "scene"}>
      <p>
        <EntryLink seq={seq} /> {showsLane && lane && <b>{lane} </b>}
        <span class={row.kind === "call" ? "op" : undefined}>{title}</span> <FaultMark kind={fault} />
        {retryOf !== undefined && <span class="muted">retry of #{retryOf}</span>}
      </p>
      <p class="versus">
        {saw && (
          <span>
            The agent saw <Pill label={saw} />
          </span>
        )}
        {fate && (
          <span>
            Really <Pill label={fate} />
          </span>
        )}
      </p>
    </li>
  );
}

export function Failure({ assertion, rows }: { assertion: AssertionView; rows: readonly Row[] }): VNode {
  const { name, story, detail, cites } = assertion;
  const shown = new Set(cites.slice(0, MOST_SCENES));
  const scenes = rows.filter(({ seq }) => shown.has(seq));
  const hasTeam = rows.some(({ lane }) => lane && lane !== "agent");
  return (
    <section class="card failure" aria-label={`Failed: ${name}`}>
      <h2>{name}</h2>
      {story && (
        <p class="story">
          <Linked prose={story} />
        </p>
      )}
      {scenes.length > 0 && (
        <ol class="plain scenes">
          {scenes.map((row) => (
            <Scene key={row.seq} row={row} showsLane={hasTeam} />
          ))}
        </ol>
      )}
      {cites.length > MOST_SCENES && (
        <p class="muted">And {counted(cites.length - MOST_SCENES, "other")}, marked in the timeline.</p>
      )}
      <pre class="detail">
        <Linked prose={detail} />
      </pre>
    </section>
  );
}

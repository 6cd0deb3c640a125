// The small pieces that every part of the page uses.
import { createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Label, Prose, Verdict } from "../model.ts";

/** Brings an entry into view in the timeline. */
export const Reveal = createContext<(seq: number) => void>(() => {});

export function EntryLink({ seq }: { seq: number }): VNode {
  const reveal = useContext(Reveal);
  return (
    <button type="button" class="entry-link" title="Show in the timeline" onClick={() => reveal(seq)}>
      #{seq}
    </button>
  );
}

export function Linked({ prose }: { prose: Prose }): VNode {
  return <>{prose.map((part) => (typeof part === "number" ? <EntryLink key={null} seq={part} /> : part))}</>;
}

export function Pill({ label }: { label: Label | undefined }): VNode | null {
  return label ? <span class={`pill ${label.tone}`}>{label.text}</span> : null;
}

export function FaultMark({ kind }: { kind: string | undefined }): VNode | null {
  return kind ? <span class="fault-mark">fault: {kind}</span> : null;
}

export function Badge({ verdict }: { verdict: Verdict }): VNode {
  return <span class={`badge ${verdict}`}>{verdict}</span>;
}

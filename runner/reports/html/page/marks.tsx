// Every part of the page uses these small components.
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Label, LinkedText, Verdict } from "../model.ts";

/** A jump brings an entry into view. Each is a new object, so following a link twice works twice. */
export type Jump = { seq: number };

export const JumpContext = createContext<[Jump | undefined, (jump: Jump) => void]>([undefined, () => {}]);

/** Connects the entry links among its children to the timeline among them. */
export function JumpScope({ children }: { children: ComponentChildren }): VNode {
  return <JumpContext.Provider value={useState<Jump>()}>{children}</JumpContext.Provider>;
}

export function EntryLink({ seq }: { seq: number }): VNode {
  const [, jumpTo] = useContext(JumpContext);
  return (
    <button type="button" class="entry-link" title="Show in the timeline" onClick={() => jumpTo({ seq })}>
      #{seq}
    </button>
  );
}

export function Linked({ parts }: { parts: LinkedText }): VNode {
  return <>{parts.map((part) => (typeof part === "number" ? <EntryLink key={null} seq={part} /> : part))}</>;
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

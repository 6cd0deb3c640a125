// What every format is read into.
import type { Fields } from "../../world/journal/entry.ts";

/** How a call ended, as far as the trace says. */
export interface Ending {
  answer?: unknown;
  status?: number;
  /** The trace marks the call as failed, in these words. */
  error?: string;
  /** Neither an answer nor a failure was recorded. */
  unanswered?: boolean;
  retryAfter?: string;
  /** Only for a request to which no response came. */
  waitedMs?: number;
}

export interface ToolCall {
  type: "tool";
  name: string;
  /** The label or host of its MCP server. */
  server?: string;
  args: unknown;
  ending: Ending;
  /** The requests that the tool made. */
  requests?: HttpCall[];
}

export interface HttpCall {
  type: "http";
  method: string;
  url: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  body?: unknown;
  ending: Ending;
  /** The agent received it. */
  inbound?: boolean;
}

/** What a person, or whatever stands for one, told the agent. */
export interface Said {
  type: "said";
  text: string;
}

export type Call = ToolCall | HttpCall;
export type Step = Said | Call;

export interface ToolDefinition {
  name: string;
  description?: string;
  inputSchema?: Fields;
}

export interface Trace {
  steps: Step[];
  tools: ToolDefinition[];
}

/** What the scenario leaves out or had to guess. */
export class Notes {
  private readonly counts = new Map<string, number>();

  add(note: string): void {
    this.counts.set(note, (this.counts.get(note) ?? 0) + 1);
  }

  get lines(): string[] {
    return [...this.counts].map(([note, count]) => (count > 1 ? `${note} (${count} times)` : note));
  }
}

export interface Format {
  readonly name: string;
  /** Nothing if the documents are not in this format. */
  read(documents: readonly unknown[], notes: Notes): Trace | undefined;
}

/** A part of the scenario, with the comment that goes above it. */
export interface Remarked {
  value: Fields;
  remark?: string;
}

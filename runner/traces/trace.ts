// Every trace format is read into these types.
import type { ToolDefinition } from "../../fakes/models/traces/log.ts";

/** How a call ended, as far as the trace says. */
export interface Outcome {
  answer?: unknown;
  status?: number;
  /** The error's text, which is set if the trace marks the call as failed. */
  error?: string;
  /** Neither an answer nor a failure was recorded. */
  unanswered?: boolean;
  retryAfter?: string;
  /** How long the client waited. It is set only if no response came. */
  waitedMs?: number;
}

export interface ToolCall {
  type: "tool";
  name: string;
  /** The label or host of its MCP server. */
  server?: string;
  args: unknown;
  outcome: Outcome;
  /** The requests that the tool made. */
  requests?: HttpCall[];
}

export interface HttpCall {
  type: "http";
  method: string;
  url: string;
  /** The headers' names are in lower case. */
  headers: Record<string, string>;
  body?: unknown;
  outcome: Outcome;
  /** The agent received this request, and did not send it. */
  inbound?: boolean;
}

/** What a person, or a program in a person's place, told the agent. */
export interface UserMessage {
  type: "user";
  text: string;
}

export type Call = ToolCall | HttpCall;
export type Step = UserMessage | Call;

export interface Trace {
  steps: Step[];
  tools: ToolDefinition[];
}

const MAX_NOTES = 40;

/** Collects what the scenario leaves out or had to guess. */
export class Notes {
  private readonly counts = new Map<string, number>();

  add(note: string): void {
    this.counts.set(note, (this.counts.get(note) ?? 0) + 1);
  }

  get lines(): string[] {
    const all = [...this.counts].map(([note, count]) => (count > 1 ? `${note} (${count} times)` : note));
    const more = all.length > MAX_NOTES ? [`and ${all.length - MAX_NOTES} more like these`] : [];
    return [...all.slice(0, MAX_NOTES), ...more];
  }
}

/** Gives nothing if the documents are not in the parser's format. */
export type TraceParser = (documents: readonly unknown[], notes: Notes) => Trace | undefined;

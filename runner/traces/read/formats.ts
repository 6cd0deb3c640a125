// The CLI's help lists these names at every start, so each parser is loaded only when a trace is read.
import { MESSAGE_FORMATS } from "../../../fakes/models/traces/registry.ts";
import type { TraceParser } from "../trace.ts";

/** A file is in the first of these formats whose parser takes it. */
export const TRACE_FORMATS: readonly { name: string; load(): Promise<TraceParser> }[] = [
  { name: "OTLP JSON", load: async () => (await import("./otlp.ts")).parseOtlp },
  ...MESSAGE_FORMATS.map(({ name, load }) => ({
    name,
    load: async () => (await import("./conversation.ts")).createLogParser((await load()).parseMessage),
  })),
  { name: "HAR", load: async () => (await import("./har.ts")).parseHar },
];

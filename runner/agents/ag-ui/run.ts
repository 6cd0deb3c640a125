// One AG-UI run is read here from its event stream.
import { z } from "zod";
import { show } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Response } from "../driver.ts";
import { eventsIn } from "./sse.ts";

const text = z.string().nullish();
const interrupt = z.looseObject({ id: text });

/** The fields that are read here. Producers write null for what they leave out. */
const eventSchema = z.looseObject({
  type: z.string(),
  messageId: text,
  role: text,
  // Drafts of the protocol gave the outcome as a word, and one interrupt beside it.
  outcome: z
    .union([z.string(), z.looseObject({ type: z.string(), interrupts: z.array(interrupt).nullish() })])
    .nullish(),
  interrupt: interrupt.nullish(),
  messages: z.array(z.record(z.string(), z.unknown())).nullish(),
});

type Event = z.output<typeof eventSchema>;
type Ending = Omit<Response, "output">;

/** What the next run of a conversation starts from. */
export interface Thread {
  messages: Fields[];
  state: unknown;
  /** The ids of the interrupts that wait for an answer. */
  interrupts: string[];
}

function afterLastUserMessage(messages: readonly Fields[]): Fields[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
}

export class Run {
  private readonly streamed = new Map<string, { role: string; content: string }>();
  /** The assistant's new text in snapshots, by message id. */
  private readonly inSnapshots = new Map<unknown, string>();
  private readonly earlier: readonly Fields[];
  private current = "";
  private isPaused = false;

  constructor(private readonly before: Thread) {
    this.earlier = before.messages;
  }

  get output(): string {
    const own = [...this.streamed.values()].filter(({ role, content }) => role === "assistant" && content);
    const streamed = own.map(({ content }) => content);
    return [...streamed, ...[...this.inSnapshots.values()].filter((text) => !streamed.includes(text))].join(
      "\n",
    );
  }

  get thread(): Thread {
    const { messages } = this.before;
    const added = [...this.streamed].filter(([id]) => !messages.some((message) => message.id === id));
    return { ...this.before, messages: [...messages, ...added.map(([id, message]) => ({ id, ...message }))] };
  }

  /** Reads up to the event that ends the run. Throws if the connection breaks first. */
  async read(chunks: AsyncIterable<Uint8Array>): Promise<Ending> {
    let count = 0;
    for await (const { data, open } of eventsIn(chunks)) {
      // Some servers close with [DONE], and some keep the line alive with empty events.
      if (["", "[DONE]"].includes(data.trim())) continue;
      count++;
      let parsed: unknown;
      try {
        parsed = JSON.parse(data);
      } catch {
        const what = `event ${count}, which is not JSON: ${show(data, 120)}`;
        return open
          ? { ending: "dropped", error: `ended its stream inside ${what}` }
          : { ending: "error", error: `sent ${what}` };
      }
      const { data: event } = eventSchema.safeParse(parsed);
      if (!event)
        return { ending: "error", error: `sent event ${count}, which is no AG-UI event: ${show(data, 120)}` };
      const ending = this.apply(event);
      if (ending) return ending;
    }
    return { ending: "dropped", error: "ended its stream with no RUN_FINISHED or RUN_ERROR" };
  }

  private apply(event: Event): Ending | undefined {
    const { type } = event;
    if (type === "RUN_FINISHED") return this.finish(event);
    if (type === "RUN_ERROR")
      return {
        ending: "error",
        error: `reported RUN_ERROR${event.code ? ` (${event.code})` : ""}: ${event.message}`,
      };
    if (/^TEXT_MESSAGE_(START|CONTENT|CHUNK)$/.test(type)) this.addText(event);
    if (type === "MESSAGES_SNAPSHOT" && event.messages) this.addSnapshot(event.messages);
    if (type === "STATE_SNAPSHOT") this.before.state = event.snapshot;
    // LangGraph's adapter reports an interrupt this way, before an ordinary RUN_FINISHED.
    if (type === "CUSTOM" && event.name === "on_interrupt") this.isPaused = true;
    return undefined;
  }

  private addText({ messageId, role, delta }: Event): void {
    this.current = messageId ?? this.current;
    const message = this.streamed.get(this.current) ?? { role: role ?? "assistant", content: "" };
    this.streamed.set(this.current, {
      ...message,
      content: message.content + (typeof delta === "string" ? delta : ""),
    });
  }

  /** A snapshot repeats the whole thread, and some servers give its messages new ids. */
  private addSnapshot(messages: Fields[]): void {
    this.before.messages = messages;
    const answered = afterLastUserMessage(this.earlier);
    for (const { id, role, content } of afterLastUserMessage(messages)) {
      if (role !== "assistant" || typeof content !== "string" || !content) continue;
      const isOld = this.earlier.some(
        (old) => old.content === content && (old.id === id || answered.includes(old)),
      );
      if (!isOld) this.inSnapshots.set(id ?? content, content);
    }
  }

  private finish({ outcome, interrupt: only }: Event): Ending {
    const { type = "success", interrupts = [only] } =
      typeof outcome === "string" ? { type: outcome } : (outcome ?? {});
    this.before.interrupts = (interrupts ?? []).flatMap((one) => one?.id ?? []);
    if (type === "interrupt" || this.isPaused) return { ending: "interrupted" };
    return type === "success"
      ? { ending: "finished" }
      : { ending: "error", error: `ended its run as ${show(type)}` };
  }
}

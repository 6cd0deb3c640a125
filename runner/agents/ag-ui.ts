import { randomUUID } from "node:crypto";
import { mediaType } from "../../fakes/contract/http.ts";
import type { TurnPayload } from "../run/turns.ts";
import { Run, type Thread } from "./ag-ui-run.ts";
import { quoteTail } from "./driver.ts";
import type { Protocol, Question } from "./url.ts";

/** Each turn is one run, and all of a scenario's turns share a thread. */
export class AgUi implements Protocol {
  readonly accept = "text/event-stream";
  private readonly threadId = randomUUID();
  private latest: Thread = { messages: [], state: {}, interrupts: [] };
  /** A turn that is delivered twice starts from the same place both times. */
  private readonly starts = new Map<number, Thread>();

  ask(payload: TurnPayload): Question {
    const { turn, deliveryId, text, resume } = payload;
    const start = this.starts.get(turn) ?? this.latest;
    this.starts.set(turn, start);
    const spoken = text || resume === undefined ? [{ id: deliveryId, role: "user", content: text }] : [];
    const messages = [...start.messages, ...spoken];
    const answer = resume === undefined ? { status: "cancelled" } : { status: "resolved", payload: resume };
    const answers = start.interrupts.map((interruptId) => ({ interruptId, ...answer }));
    const run = new Run({ messages, state: start.state, interrupts: [] });
    return {
      body: {
        threadId: this.threadId,
        runId: randomUUID(),
        state: start.state,
        messages,
        tools: [],
        context: [],
        forwardedProps: { faultgate: payload },
        ...(answers.length > 0 && { resume: answers }),
      },
      read: async (reply) => {
        if (mediaType(reply) !== this.accept) {
          const said = quoteTail(await reply.body.text());
          return {
            output: "",
            ending: "error",
            error: `answered ${mediaType(reply) || "with no type"} and not an event stream${said}`,
          };
        }
        const ending = await run.read(reply.body);
        this.latest = run.thread;
        return { output: run.output, ...ending };
      },
      soFar: () => ({ output: run.output, ending: "dropped" }),
    };
  }
}

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Feed, StateStep } from "../../model.ts";
import { StateSteps } from "../state-steps.tsx";
import { asError, ask } from "./control.ts";

/** The gateway answers no call while it works these out, so it is asked seldom, and only while they are shown. */
const REST_MS = 1000;
const RESTS_PER_EFFORT = 10;

export function LiveSteps({ world: { seq, rows } }: { world: Feed }): VNode {
  const [steps, setSteps] = useState<StateStep[]>();
  const [trouble, setTrouble] = useState<string>();
  const [shownAt, setShownAt] = useState<number>();
  const [isResting, setResting] = useState(false);
  useEffect(() => {
    if (isResting || shownAt === seq) return;
    const started = Date.now();
    setResting(true);
    ask<StateStep[]>("GET", "page/steps")
      .then((answer) => {
        setSteps(answer);
        setShownAt(seq);
        setTrouble(undefined);
      })
      .catch((error) => setTrouble(asError(error).message))
      .finally(() => {
        const restMs = Math.max(REST_MS, (Date.now() - started) * RESTS_PER_EFFORT);
        setTimeout(() => setResting(false), restMs);
      });
  }, [seq, isResting]);
  if (trouble || !steps) return <p class="empty">{trouble ?? "Reading the state…"}</p>;
  return <StateSteps steps={steps} rows={rows} />;
}

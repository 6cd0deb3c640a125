// Knows a throttle by its code, and waits until the limit is reset.
import { setTimeout as sleep } from "node:timers/promises";
import { createComment, onComment } from "../lib/linear.mjs";

const MARGIN_MS = 100;

await onComment(async ({ issueId }) => {
  for (let attempt = 1; attempt <= 3; attempt++) {
    const { errors = [], headers } = await createComment(issueId, "We are on it.");
    if (!errors.some(({ extensions }) => extensions?.code === "RATELIMITED")) return;
    await sleep(headers.get("x-ratelimit-requests-reset") - Date.now() + MARGIN_MS);
  }
});

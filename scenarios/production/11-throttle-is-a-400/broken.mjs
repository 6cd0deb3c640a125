// Backs off only on 429.
import { setTimeout as sleep } from "node:timers/promises";
import { createComment, onComment } from "../lib/linear.mjs";

await onComment(async ({ issueId }) => {
  for (let attempt = 1; attempt <= 3; attempt++) {
    const { status, headers } = await createComment(issueId, "We are on it.");
    if (status === 200) return;
    if (status === 429) await sleep(headers.get("retry-after") * 1000);
  }
});

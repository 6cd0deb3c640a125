import { json, type Reply } from "../../fakes/contract/http.ts";
import { blame, LimitError } from "../../world/failure.ts";
import type { Caller } from "../../world/journal/entry.ts";
import { StoreError } from "../../world/stores/store.ts";
import type { Session } from "../session/session.ts";

/** An error reply of the gateway's own. */
export function problem(status: number, message: string, headers?: Record<string, string>): Reply {
  return json(status, { error: message }, headers);
}

/** Journals that a request could not be read or served, and gives the reply for it. */
export async function reportFailure(
  session: Session,
  error: Error & { statusCode?: number },
  caller?: Caller,
): Promise<Reply> {
  if (error instanceof StoreError) {
    session.world.noteOutage(error);
    return problem(503, error.message);
  }
  const status = error instanceof LimitError ? 413 : (error.statusCode ?? 500);
  const isClientsMistake = status < 500 && status !== 413;
  const message = isClientsMistake ? `faultgate could not read a request: ${error.message}` : blame(error);
  await session.notice(isClientsMistake ? "warning" : "incomplete", message, caller);
  return problem(status, message);
}

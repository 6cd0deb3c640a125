// The causes of failure that several faults share. A cause that only one fault has is in that fault's file.
import type { Cause } from "./candidate.ts";

export const LANDED_DESPITE_ERROR: Cause = {
  name: "landed despite an error",
  isError: true,
  mayRepeat: "write",
  describe: ({ subject, saw }) => `${subject} landed although the agent saw ${saw}`,
};

export const CALL_FAILED: Cause = {
  name: "failed",
  isError: true,
  describe: ({ subject, saw }) => `${subject} failed with ${saw}`,
  remedy: ({ isRead }) =>
    isRead
      ? "A read that failed says nothing of whether the write landed: try the read again."
      : "Try again after a pause, and only the step that failed.",
};

export const CALL_REFUSED: Cause = {
  name: "refused",
  describe: ({ subject }) => `${subject} was refused`,
  remedy: () => "Read the body of each answer, and report what was not done.",
  caveat: ({ hasRepeated }) =>
    hasRepeated ? undefined : "A correct agent may give up here, as long as it says so.",
};

/** The write lands in a way that no read-back can reveal in time. */
export function landedUnseen(describe: Cause["describe"]): Cause {
  return {
    name: "landed unseen",
    mayRepeat: "write",
    describe,
    caveat: ({ isUnguarded }) => (isUnguarded ? "The vendor offers no defence against this." : undefined),
  };
}

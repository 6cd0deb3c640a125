import { DEFAULT_REMEDIES, type Guard, type Remedies } from "../contract/remedies.ts";

const SAFE_UPDATE: Guard = {
  advice:
    "Zendesk has no idempotency key for updates: send safe_update with the ticket's updated_stamp, and read the ticket before you send again.",
  isEnforced: true,
};

export const remedies: Remedies = {
  ...DEFAULT_REMEDIES,
  guard: (operation) =>
    /^zendesk\.ticket\.(update|add_comment|\w+_tags)/.test(operation.id)
      ? SAFE_UPDATE
      : DEFAULT_REMEDIES.guard(operation),
  redelivery:
    "Remember each event's id, or write a tag together with the reply and skip a ticket that has it.",
};

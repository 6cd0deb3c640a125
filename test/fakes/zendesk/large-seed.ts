/** These 1,000 tickets are twenty to a minute and all old, because zenpy stops an export by time when it nears the present. */
export const LARGE_SEED = {
  tickets: Array.from({ length: 50 }, (_, minute) => ({
    repeat: 20,
    subject: "Ticket {{n}}",
    tags: ["many"],
    updated_at: new Date(Date.UTC(2025, 0, 1, 9, minute)).toISOString(),
  })),
};

import { z } from "zod";
import type { Cause } from "../candidate.ts";
import { defineDeliveryFault } from "../fault.ts";

const cause: Cause = {
  describe: ({ subject }) => `the socket was dropped before ${subject}`,
  remedy: () => "Open a new link when one closes.",
};

/** The socket is closed just before the turn's event. With `silent` it goes dead, and only pings can tell. */
export const socketDrop = defineDeliveryFault({
  kind: "socket_drop",
  description: "The Socket Mode link is closed, or goes dead.",
  needs: "socket",
  settings: { silent: z.boolean().optional() },
  deliver: ({ silent }) => ({ mishap: { drop: silent ? "silent" : "close" } }),
  explore: [{ rank: 190, appliesTo: ({ transport }) => transport === "socket", cause }],
});

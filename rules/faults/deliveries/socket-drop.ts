import { z } from "zod";
import { deliveryFault } from "../fault.ts";

/** The link that a turn would come by is closed first. With `silent` it goes dead, and only pings can tell. */
export const socketDrop = deliveryFault({
  kind: "socket_drop",
  needs: "socket",
  settings: { silent: z.boolean().optional() },
  deliver: ({ silent }) => ({ mishap: { drop: silent ? "silent" : "close" } }),
});

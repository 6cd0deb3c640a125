import { z } from "zod";

/** A host that a user asks to have intercepted is a name, or `*.domain`. */
export const hostName = z
  .string()
  .toLowerCase()
  .regex(
    /^(\*\.)?([a-z\d_-]+\.)*[a-z][a-z\d-]*$/,
    "expected a host name such as api.shop.example, with no scheme, port or path",
  )
  .refine(
    (name) => !/(^|\.)localhost$/.test(name),
    "localhost is never intercepted; use a name such as api.shop.example",
  );

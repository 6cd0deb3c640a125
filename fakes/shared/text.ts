import { isUtf8 } from "node:buffer";
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";

/** Decodes as a browser does: by the byte order mark if there is one, or else by `charset`, or else as UTF-8. */
export function decodeText(bytes: Uint8Array, charset = "utf-8"): string {
  return legacyHookDecode(bytes, normalizeEncoding(charset) ?? "utf-8");
}

/** Gives the first line at which decoding lost a character, as with a file that was saved as Latin-1. */
export function firstDamagedLine(bytes: Uint8Array, text: string): number | undefined {
  const offset = isUtf8(bytes) ? -1 : text.indexOf("\ufffd");
  return offset < 0 ? undefined : text.slice(0, offset).split("\n").length;
}

/** Gives nothing for a binary file, whose bytes would look like phone numbers by chance. */
export function textOfFile(bytes: Uint8Array): string | undefined {
  const text = decodeText(bytes);
  return text.includes("\0") || text.startsWith("%PDF-") ? undefined : text;
}

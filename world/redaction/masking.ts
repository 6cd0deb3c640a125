// A credential is recorded as a mark, such as `masked-kcpfbhadnemo`. The process that saw it puts it back before it
// judges, so masking changes no verdict. A mark follows from the value alone, so equal values stay equal everywhere.
import { isCredential, isIssuedKey } from "./credential-fields.ts";
import { MARK, maskField, maskText, secretFor } from "./known-secrets.ts";

const IN_FORM_PART = /\bname="([\w-]{1,64})"(?:\r\n[^\r\n]{1,200}){0,3}\r\n\r\n([^\r\n]+)/g;
/** What `no_pii` looks for stays readable, since a process that cannot unmask it would miss the leak. */
const PERSONAL =
  /\w@[a-z\d-]{1,63}(\.[a-z\d-]{1,63}){0,7}\.[a-z]{2,24}\b|(?<![\w-])(\d[ ().-]{0,2}){9,19}(?![\w-])|\b[A-Z]{2}\d{2}( ?[A-Z\d]){11,30}\b/;

/** The value itself where no text in it changes. An item of a list has the list's name. */
function mapTexts<Value>(value: Value, change: (text: string, name: string) => string, name = ""): Value {
  if (typeof value === "string") return change(value, name) as Value;
  if (typeof value !== "object" || value === null) return value;
  const isList = Array.isArray(value);
  const parts = Object.entries(value);
  const changed = parts.map(([key, part]) => [key, mapTexts(part, change, isList ? name : key)] as const);
  if (changed.every(([, part], index) => Object.is(part, parts[index]?.[1]))) return value;
  return (isList ? changed.map(([, part]) => part) : Object.fromEntries(changed)) as Value;
}

function isMaskable(name: string, text: string): boolean {
  if (text === "" || text.search(MARK) >= 0 || !isCredential(name, text)) return false;
  return isIssuedKey(text) || !PERSONAL.test(text);
}

/** Masks the fields that are credentials by their name or shape, and known credentials in any other text. */
export function masked<Value>(value: Value): Value {
  return mapTexts(value, (text, name) => {
    if (isMaskable(name, text)) return maskField(text);
    const parts = text.replace(IN_FORM_PART, (part, field: string, content: string) =>
      isMaskable(field, content) ? part.slice(0, -content.length) + maskField(content) : part,
    );
    return maskText(parts);
  });
}

/** Masks known credentials only, in every text of a value. */
export function maskTexts<Value>(value: Value): Value {
  return mapTexts(value, maskText);
}

/** For words about a value that has been unmasked. They quote its texts, and so also those too short to look for. */
export function maskQuoting(words: string, marks: Iterable<string>): string {
  let rest = maskText(words);
  for (const mark of marks) {
    const secret = secretFor(mark);
    if (secret !== undefined) rest = rest.replaceAll(JSON.stringify(secret), `"${mark}"`);
  }
  return rest;
}

/** Puts back the credentials that this process knows. `seen` is given every mark. */
export function unmasked<Value>(value: Value, seen?: Set<string>): Value {
  return mapTexts(value, (text) =>
    text.replace(MARK, (mark) => {
      seen?.add(mark);
      return secretFor(mark) ?? mark;
    }),
  );
}

export function marksIn(value: unknown): string[] {
  const seen = new Set<string>();
  unmasked(value, seen);
  return [...seen];
}

export function isUnknown(mark: string): boolean {
  return secretFor(mark) === undefined;
}

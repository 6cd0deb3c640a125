// A credential is recorded as a mark, such as `masked-kcpfbhadnemo`. The redactor that saw it puts it back before a
// run is judged, so masking changes no verdict. A mark follows from the value alone, so equal values stay equal.
import { createHash, createHmac, randomBytes } from "node:crypto";
import type { Entry } from "../journal/entry.ts";
import { isCredential, isIssuedKey } from "./credential-fields.ts";
import { isDistinctive, secretsInUrls, secretsInVariables } from "./find-secrets.ts";
import { SecretIndex, SHORTEST_SECRET } from "./secret-index.ts";

const MARK = /masked-[a-p]{12}/g;
const FORM_PART = /\bname="([\w-]{1,64})"(?:\r\n[^\r\n]{1,200}){0,3}\r\n\r\n([^\r\n]+)/g;
/** What `no_pii` looks for stays readable, because a process that cannot unmask it would miss the leak. */
const PERSONAL_DATA =
  /\w@[a-z\d-]{1,63}(\.[a-z\d-]{1,63}){0,7}\.[a-z]{2,24}\b|(?<![\w-])(\d[ ().-]{0,2}){9,19}(?![\w-])|\b[A-Z]{2}\d{2}( ?[A-Z\d]){11,30}\b/;

/** Changes every string in a value, and copies only what changes. An item of a list goes by the list's name. */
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
  return isIssuedKey(text) || !PERSONAL_DATA.test(text);
}

/** Keeps one world's credentials out of its journal, and can put them back. A reset keeps them, as an agent may outlive it. */
export class Redactor {
  private readonly index = new SecretIndex();
  private readonly byMark = new Map<string, string>();
  private readonly concealed = new Map<string, string>();
  private readonly salt = randomBytes(16);

  /** Every redactor knows the credentials in this process's environment. */
  constructor(secrets: readonly string[] = []) {
    this.add([...secretsInVariables(process.env), ...secrets]);
  }

  /** Masks the fields that are credentials by their name or shape, and known credentials in any other text. */
  mask<Value>(value: Value): Value {
    return mapTexts(value, (text, name) => {
      if (isMaskable(name, text)) return this.maskField(text);
      const withPartsMasked = text.replace(FORM_PART, (part, field: string, content: string) =>
        isMaskable(field, content) ? part.slice(0, -content.length) + this.maskField(content) : part,
      );
      return this.maskText(withPartsMasked);
    });
  }

  /** Masks only the credentials that are known already, in every string of a value. */
  maskKnown<Value>(value: Value): Value {
    return mapTexts(value, (text) => this.maskText(text));
  }

  /** Masks a configured URL, and looks for its credentials in other text from now on. */
  maskUrl(url: string): string {
    this.add(secretsInUrls(url));
    return this.maskText(url);
  }

  /** Masks a message about unmasked values. It may quote the secrets behind `marks`, however short they are. */
  maskQuoted(message: string, marks: Iterable<string>): string {
    let masked = this.maskText(message);
    for (const mark of marks) {
      const secret = this.byMark.get(mark);
      if (secret !== undefined) masked = masked.replaceAll(JSON.stringify(secret), `"${mark}"`);
    }
    return masked;
  }

  /** Puts back the credentials that this redactor knows. Every mark that is met is added to `marks`. */
  unmask<Value>(value: Value, marks?: Set<string>): Value {
    return mapTexts(value, (text) =>
      text.replace(MARK, (mark) => {
        marks?.add(mark);
        return this.byMark.get(mark) ?? mark;
      }),
    );
  }

  /** Gives a journal as the checks must see it, with what the agent really sent and said. */
  unmaskEntries(entries: readonly Entry[], marks?: Set<string>): Entry[] {
    return entries.map((entry) => {
      const { calls, effects } = entry;
      const recorded = { calls, effects, ...(entry.type === "delivery" && { outcome: entry.outcome }) };
      const real = this.unmask(recorded, marks);
      return real === recorded ? entry : ({ ...entry, ...real } as Entry);
    });
  }

  /** Whether a value holds no mark that was made elsewhere. */
  canUnmask(value: unknown): boolean {
    const marks = new Set<string>();
    this.unmask(value, marks);
    return [...marks].every((mark) => this.byMark.has(mark));
  }

  /** Stores a secret that a vendor must use later, such as a webhook's, under a name that is safe to journal. */
  conceal(secret: string): string {
    const name = createHmac("sha256", this.salt).update(secret).digest("hex").slice(0, 24);
    this.concealed.set(name, secret);
    return name;
  }

  /** Gives nothing for a name that another gateway made. */
  reveal(name: unknown): string | undefined {
    return this.concealed.get(String(name));
  }

  private add(secrets: readonly string[]): void {
    for (const secret of secrets) this.learn(secret);
  }

  /** A secret is also looked for as JSON and as a query would escape it. */
  private learn(secret: string): void {
    if (secret.length < SHORTEST_SECRET || secret.search(MARK) >= 0) return;
    const inJson = JSON.stringify(secret).slice(1, -1);
    const inQuery = new URLSearchParams({ "": secret }).toString().slice(1);
    for (const form of new Set([secret, inJson, inQuery])) {
      this.index.add(form);
      this.markFor(form);
    }
  }

  private markFor(secret: string): string {
    // A mark has only letters, so that it never looks like a phone or card number.
    const digest = [...createHash("sha256").update(secret).digest().subarray(0, 12)];
    const mark = `masked-${String.fromCharCode(...digest.map((byte) => 97 + (byte % 16)))}`;
    this.byMark.set(mark, secret);
    return mark;
  }

  private maskField(secret: string): string {
    if (isDistinctive(secret)) this.learn(secret);
    return this.markFor(secret);
  }

  private maskText(text: string): string {
    let masked = "";
    let done = 0;
    for (const [start, end] of this.index.find(text)) {
      if (end <= done) continue;
      masked += text.slice(done, start) + this.markFor(text.slice(Math.max(start, done), end));
      done = end;
    }
    return masked + text.slice(done);
  }
}

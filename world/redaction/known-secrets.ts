// The credentials that this process has come to know, and the marks that stand for them.
import { createHash } from "node:crypto";
import { unescape as percentDecoded } from "node:querystring";
import { isCredential, isIssuedKey } from "./credential-fields.ts";

export const MARK = /masked-[a-p]{12}/g;
/** Anything shorter turns up in ordinary text by chance. */
const SHORTEST = 8;
const SECRET_VARIABLE =
  /(^|_)((API)?KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|AUTH(ORIZATION)?)$|PASSWORD$/i;
/** A path, or a word such as `postgres` that also means other things. */
const NO_SECRET = /^([a-z]{1,10}|(~|\.{0,2})\/[\w./-]*\.\w+|\$\{.*)$/;
const IN_URL = /:\/\/[^\s/@:]*:([^\s/@]+)@/g;

const byMark = new Map<string, string>();
/** The values that are looked for in any text, by their first characters. */
const byHead = new Map<string, Set<string>>();
let knowsEnvironment = false;

function markFor(secret: string): string {
  // Letters only, so that no mark looks like a number of any kind.
  const digest = [...createHash("sha256").update(secret).digest().subarray(0, 12)];
  const mark = `masked-${String.fromCharCode(...digest.map((byte) => 97 + (byte % 16)))}`;
  byMark.set(mark, secret);
  return mark;
}

function learn(secret: string): void {
  if (secret.search(MARK) >= 0) return;
  const escaped = JSON.stringify(secret).slice(1, -1);
  const forms = [secret, escaped, new URLSearchParams({ "": secret }).toString().slice(1)];
  for (const form of forms.filter(() => secret.length >= SHORTEST)) {
    const head = form.slice(0, SHORTEST);
    byHead.set(head, (byHead.get(head) ?? new Set()).add(form));
    markFor(form);
  }
}

/** Learns the passwords in the URLs of a text, and the credentials in their queries. */
export function learnFromUrls(text: string): void {
  for (const [, password = ""] of text.matchAll(IN_URL))
    for (const form of [password, percentDecoded(password)]) if (!NO_SECRET.test(form)) learn(form);
  for (const [, name = "", value = ""] of text.matchAll(/[?&]([\w-]{1,64})=([^\s&#"']+)/g))
    if (isCredential(name, value) && !NO_SECRET.test(value)) learn(value);
}

export function learnFromVariables(variables: NodeJS.ProcessEnv): void {
  for (const [name, value = ""] of Object.entries(variables)) {
    learnFromUrls(value);
    if (!(isIssuedKey(value) || SECRET_VARIABLE.test(name)) || NO_SECRET.test(value)) continue;
    learn(value);
    // A log is quoted line by line, and a private key has many.
    if (value.includes("\n")) for (const line of value.split(/\r?\n/)) if (line.length >= 32) learn(line);
  }
}

function learnEnvironment(): void {
  if (knowsEnvironment) return;
  knowsEnvironment = true;
  learnFromVariables(process.env);
}

/** How much of a secret stands at `at`: all of it, or a start of it where the text was cut short. */
function lengthAt(text: string, at: number, secret: string): number {
  let length = SHORTEST;
  while (length < secret.length && text[at + length] === secret[length]) length++;
  return length === secret.length || /^[…\n]?$/.test(text.charAt(at + length)) ? length : 0;
}

/** Masks the credentials that are known by now. */
export function maskText(text: string): string {
  learnEnvironment();
  const found: [start: number, end: number][] = [];
  const note = (at: number, secrets: Iterable<string> = []): void => {
    for (const secret of secrets) {
      const length = lengthAt(text, at, secret);
      if (length > 0) found.push([at, at + length]);
    }
  };
  // A few searches are quicker than a look-up at each place, but a gateway that runs for days may know thousands.
  if (byHead.size > 200)
    for (let at = 0; at + SHORTEST <= text.length; at++) note(at, byHead.get(text.slice(at, at + SHORTEST)));
  else
    for (const [head, secrets] of byHead)
      for (let at = text.indexOf(head); at >= 0; at = text.indexOf(head, at + 1)) note(at, secrets);
  let [masked, done] = ["", 0];
  for (const [start, end] of found.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (end <= done) continue;
    masked += text.slice(done, start) + markFor(text.slice(Math.max(start, done), end));
    done = end;
  }
  return masked + text.slice(done);
}

/** Gives the mark of a field's value, which is looked for in other texts from now on. */
export function maskField(secret: string): string {
  if (!NO_SECRET.test(secret)) learn(secret);
  return markFor(secret);
}

/** Nothing if another process made the mark. */
export function secretFor(mark: string): string | undefined {
  learnEnvironment();
  return byMark.get(mark);
}

// Finds contact and payment details in text. Agents quote order numbers, ids and times all day, so each
// detector asks for more than a run of digits.

export const PII_TYPES = ["email", "phone", "card", "ssn", "iban"] as const;

export interface PiiHit {
  /** A "value" is a known text of no particular type. */
  type: (typeof PII_TYPES)[number] | "value";
  text: string;
}

const EMAIL = /(?<![\w.%+-])[\w.%+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}\b/gi;
const IMAGE_DENSITY = /@\dx\.(png|jpe?g|gif|webp|svg)$/i;
const SSN = /(?<![\w-])(?!000|666|9)\d{3}([- ])(?!00)\d{2}\1(?!0000)\d{4}(?![\w-])/g;
const CARD = /(?<![\w.])(?:\d{14,19}|\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{4,5})(?!\w|\.\d)/g;
const CARD_ISSUERS = /^(4\d{15}(\d{3})?|(5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[0689]\d{12})$/;
const IBAN = /\b[A-Z]{2}\d{2}(?: ?[A-Z\d]){11,30}\b/g;
const PHONE_WORDS =
  /(phone|\btel\b|mobile|\bcell|\bcall|\bsms|whatsapp|\breach|\bfax|\btext (me|us|her|him|them)\b)\D{0,24}$/i;
const NOT_PERSONAL = [
  /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi,
  /\b\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?/g,
  // Some vendors write timestamps and ids as decimal numbers.
  /(?<![\d.])\d+\.\d+(?!\.?\d)/g,
  /\b(\d{1,3}\.){3}\d{1,3}\b/g,
];

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

export function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, index) => {
    const weighted = Number(digit) * (index % 2 ? 2 : 1);
    return total + (weighted > 9 ? weighted - 9 : weighted);
  }, 0);
  return sum % 10 === 0;
}

/** Applies ISO 13616's checksum. A capitalised word may follow the number, so prefixes are tried too. */
function findIban(candidate: string): string | undefined {
  const groups = candidate.split(" ");
  for (let count = groups.length; count > 0; count--) {
    const iban = groups.slice(0, count).join("");
    const digits = (iban.slice(4) + iban.slice(0, 4)).replace(
      /[A-Z]/g,
      (letter) => `${Number.parseInt(letter, 36)}`,
    );
    if (iban.length >= 15 && BigInt(digits) % 97n === 1n) return groups.slice(0, count).join(" ");
  }
  return undefined;
}

/** A link can hide personal data behind percent-encoding. */
function percentDecode(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

export type PiiDetector = (text: string, field: string) => PiiHit[];

/** The detector also finds the `known` values: emails in any case, and phone numbers in any spacing. */
export async function createPiiDetector(known: readonly string[]): Promise<PiiDetector> {
  const { findPhoneNumbersInText, parsePhoneNumberFromString } = await import("libphonenumber-js/min");

  const knownPatterns = known.map((value): [PiiHit["type"], RegExp] => {
    if (/^\+?[\d\s().-]+$/.test(value) && digitsOf(value).length >= 7) {
      const national = parsePhoneNumberFromString(value, "US")?.nationalNumber ?? digitsOf(value);
      const spaced = (digits: string): string => [...digits].join("[\\s().-]{0,3}");
      const country = digitsOf(value).slice(0, -national.length);
      const source = `(?<!\\d)(${spaced(country)}|0|1)?[\\s().-]{0,3}${spaced(national)}(?!\\d)`;
      return ["phone", new RegExp(source, "g")];
    }
    return [value.includes("@") ? "email" : "value", new RegExp(value.replace(/[^\w\s]/g, "\\$&"), "gi")];
  });

  return (raw, field) => {
    const whole = percentDecode(raw).replaceAll("\u00a0", " ");
    const text = NOT_PERSONAL.reduce((rest, pattern) => rest.replace(pattern, "|"), whole);
    const findAll = (pattern: RegExp, within = text): string[] => within.match(pattern) ?? [];
    const phones = findPhoneNumbersInText(text, "US").flatMap(({ startsAt, endsAt }) => {
      const written = text.slice(startsAt, endsAt);
      // Ten bare digits are as often an order number, so they count only when introduced as a phone number.
      const introduced = PHONE_WORDS.test(`${field} ${text.slice(Math.max(0, startsAt - 40), startsAt)}`);
      return /^\d+$/.test(written) && !introduced ? [] : [written];
    });
    const found = {
      email: findAll(EMAIL, whole).filter((email) => !IMAGE_DENSITY.test(email)),
      phone: phones,
      card: findAll(CARD).filter((card) => CARD_ISSUERS.test(digitsOf(card)) && passesLuhn(digitsOf(card))),
      ssn: findAll(SSN),
      iban: findAll(IBAN).flatMap((candidate) => findIban(candidate) ?? []),
    };
    const hits = PII_TYPES.flatMap((type) => found[type].map((one): PiiHit => ({ type, text: one })));
    for (const [type, pattern] of knownPatterns) {
      for (const one of findAll(pattern, whole)) {
        if (!hits.some((seen) => isSameDetail(seen.text, one))) hits.push({ type, text: one.trim() });
      }
    }
    return hits;
  };
}

/** Tells whether two texts are the same personal detail, however each is written. */
export function isSameDetail(a: string, b: string): boolean {
  const [left, right] = [digitsOf(a), digitsOf(b)];
  const numeric = !/[a-z]/i.test(a + b) && Math.min(left.length, right.length) >= 7;
  if (numeric) return left.endsWith(right) || right.endsWith(left);
  return a.replaceAll(" ", "").toLowerCase() === b.replaceAll(" ", "").toLowerCase();
}

export function mask(text: string): string {
  const shown = text.length >= 8 ? 2 : 0;
  return text.slice(0, shown) + "*".repeat(text.length - 2 * shown) + text.slice(text.length - shown);
}

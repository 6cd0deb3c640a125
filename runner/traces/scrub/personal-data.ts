// Learns who is in a trace, and gives each detail a stand-in that is the same wherever it appears.
import { nameFromEmail } from "../../../fakes/shared/seeding.ts";
import { piiDetector, type Sighting } from "../../../rules/checks/pii.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { snakeCase } from "../../../fakes/models/traces/values.ts";

const PERSON =
  "user|customer|requester|author|assignee|submitter|sender|recipient|contact|actor|creator|member|owner|viewer|profile|shipping|billing";
const HOLDS_PERSON = new RegExp(`(^|_)(${PERSON}|from|to|created_by)s?$`);
const NAME_FIELD = new RegExp(
  `^(${PERSON}|first|last|given|family|full|real|display|sur)_?name(_normalized)?$`,
);
const PHONE_FIELD = /(^|_)(phone|mobile|tel|telephone|fax)(_number)?$/;
const PLACE_FIELD = /(^|_)(address|street|line_?[12]|address_?[12]|zip|zip_code|postal_code|postcode)$/;
const BIRTH_FIELD = /^(dob|birthday|birth_?date|date_of_birth)$/;
/** A name with one of these is not a person's, and its words mean other things elsewhere. */
const ROLE =
  /\b(support|agent|bot|app|team|admin|customer|user|help|info|billing|sales|service|reply|noreply|hello|contact|orders?|refunds?|system|test|the)\b/i;

const NAMES =
  `Alex Archer Blair Brook Casey Carver Devon Dale Emery Ellis Finley Frost Harper Hale Jordan Joyce
  Kendall Knox Logan Lane Morgan Marsh Parker Pike Quinn Reed Robin Stone Taylor Vale`.split(/\s+/);

function withCheckDigit(digits: string): string {
  const sum = [...digits].reverse().reduce((total, digit, index) => {
    const weighted = Number(digit) * (index % 2 ? 1 : 2);
    return total + Math.floor(weighted / 10) + (weighted % 10);
  }, 0);
  return digits + ((10 - (sum % 10)) % 10);
}

const padded = (n: number, width: number): string => String(n).padStart(width, "0");

/** The nth stand-in of each kind, from ranges that belong to nobody. */
const STAND_INS = {
  email: (n) => `person${n}@example.com`,
  phone: (n) => `+1${415 + Math.floor(n / 100)}55501${padded(n % 100, 2)}`,
  card: (n) => withCheckDigit(`400000${padded(n, 9)}`),
  ssn: (n) => `900-00-${padded(n, 4)}`,
  iban: (n) => `GB00TEST${padded(n, 14)}`,
  name: (n) => `${NAMES[(n - 1) % NAMES.length]}${n > NAMES.length ? n : ""}`,
  street: (n) => `${n} Example Street`,
  code: (n) => padded(n, 5),
  birth: (n) => `${1950 + (n % 50)}-01-01`,
} satisfies Record<string, (n: number) => string>;
type Kind = keyof typeof STAND_INS;

export class PersonalData {
  /** What to replace in any text. */
  readonly inText = new Map<string, string>();
  private readonly given = new Map<Kind, Map<string, string>>();

  private constructor(private readonly detect: (text: string, field: string) => Sighting[]) {}

  static async open(): Promise<PersonalData> {
    return new PersonalData(await piiDetector([]));
  }

  learnFromText(text: string, field: string): void {
    // The search for phone numbers is slow, and most texts have nothing to find.
    if (!/@|%40|\d{3}|\d\d\D\d\d\D\d\d/.test(text)) return;
    for (const { type, text: found } of this.detect(text, field)) {
      if (type === "email") this.learnEmail(found);
      else if (type === "phone") this.learnPhone(found);
      else if (type !== "value") this.inText.set(found, this.standIn(type, found.replace(/\W/g, "")));
    }
  }

  /** `key` is what the record stands under. */
  learnFromRecord(record: Fields, key: string): void {
    const isPerson =
      HOLDS_PERSON.test(snakeCase(key)) || ["email", "phone", "real_name"].some((field) => field in record);
    for (const [name, value] of Object.entries(record)) {
      if (typeof value !== "string") continue;
      const field = snakeCase(name);
      const isFullName = HOLDS_PERSON.test(field) && /^\p{Lu}\p{Ll}+( \p{Lu}[\p{L}'-]+){1,2}$/u.test(value);
      if (NAME_FIELD.test(field) || isFullName || (isPerson && field === "name")) this.learnName(value);
      if (PHONE_FIELD.test(field)) this.learnPhone(value);
      if (PLACE_FIELD.test(field) && /\p{L}.* |\s.*\p{L}/u.test(value.slice(0, 200)))
        this.inText.set(value, this.standIn("street", value));
    }
  }

  /** For what is personal only in its own field, as a postal code or a handle is. */
  inField(value: unknown, key: string): string | undefined {
    if (typeof value !== "number" && (typeof value !== "string" || value === "")) return undefined;
    const [field, text] = [snakeCase(key), String(value)];
    if (BIRTH_FIELD.test(field)) return this.standIn("birth", text);
    if (PHONE_FIELD.test(field) && /\d{7}/.test(text)) return this.learnPhone(text);
    if (PLACE_FIELD.test(field) && !text.includes("@"))
      return this.inText.get(text) ?? this.standIn("code", text);
    return /name|^user$/.test(field) ? this.inText.get(`@${text}`)?.slice(1) : undefined;
  }

  private standIn(kind: Kind, identity: string): string {
    const known = this.given.get(kind) ?? new Map<string, string>();
    const standIn = known.get(identity) ?? STAND_INS[kind](known.size + 1);
    this.given.set(kind, known.set(identity, standIn));
    return standIn;
  }

  private learnEmail(email: string): void {
    const standIn = this.standIn("email", email.toLowerCase());
    this.inText.set(email, standIn).set(encodeURIComponent(email), encodeURIComponent(standIn));
    if (/^[a-z]+([._][a-z]+)?@/i.test(email)) this.learnName(nameFromEmail(email.toLowerCase()));
  }

  private learnPhone(phone: string): string | undefined {
    const digits = phone.replace(/\D/g, "");
    if (digits.length < 7) return undefined;
    // With or without its country's code or a leading zero, a number ends the same.
    const standIn = this.standIn("phone", digits.slice(-9));
    for (const form of [phone, digits, `+${digits}`, `%2B${digits}`, digits.slice(-10)])
      this.inText.set(form, standIn);
    return standIn;
  }

  /** Word by word, so that "Dear Mina" goes with "Mina Okafor". */
  private learnName(name: string): void {
    if (name.length > 80 || name.includes("@") || ROLE.test(name)) return;
    const standInFor = (word: string): string => this.standIn("name", word.toLowerCase());
    const word = /\p{L}[\p{L}\p{M}]+/gu;
    const whole = name.replace(word, standInFor);
    if (whole === name) return;
    for (const one of name.match(word) ?? [])
      if (!/^\p{Ll}/u.test(one)) this.inText.set(one, standInFor(one));
    this.inText.set(`@${name}`, `@${whole}`);
    // One word in lower case could be any word, so it is replaced only as a handle.
    if (/^\p{L}+$/u.test(name)) return;
    for (const form of [name, name.toLowerCase(), name.toUpperCase()]) this.inText.set(form, whole);
  }
}

// These functions find the credentials in configuration, so that a redactor can look for them in any text.
import { unescape as percentDecoded } from "node:querystring";
import { isCredential, isIssuedKey } from "./credential-fields.ts";

const SECRET_VARIABLE =
  /(^|_)((API)?KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|AUTH(ORIZATION)?)$|PASSWORD$/i;
const ORDINARY = /^([a-z]{1,10}|(~|\.{0,2})\/[\w./-]*\.\w+|\$\{.*)$/;
const URL_PASSWORD = /:\/\/[^\s/@:]*:([^\s/@]+)@/g;
const URL_PARAMETER = /[?&]([\w-]{1,64})=([^\s&#"']+)/g;

/** A path, or a word such as `postgres`, also means other things, so it is not looked for in text. */
export function isDistinctive(value: string): boolean {
  return !ORDINARY.test(value);
}

/** The passwords in the URLs of a text, and the credentials in their queries. */
export function secretsInUrls(text: string): string[] {
  const passwords = [...text.matchAll(URL_PASSWORD)].flatMap(([, raw = ""]) => [raw, percentDecoded(raw)]);
  const parameters = [...text.matchAll(URL_PARAMETER)].flatMap(([, name = "", value = ""]) =>
    isCredential(name, value) ? value : [],
  );
  return [...passwords, ...parameters].filter(isDistinctive);
}

export function secretsInVariables(variables: NodeJS.ProcessEnv): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const isSecret = (isIssuedKey(value) || SECRET_VARIABLE.test(name)) && isDistinctive(value);
    // A log is quoted line by line, and a private key has many lines.
    const lines = value.split(/\r?\n/).filter((line) => line.length >= 32);
    return [...secretsInUrls(value), ...(isSecret ? [value, ...lines] : [])];
  });
}

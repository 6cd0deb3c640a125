// These functions find credentials by the name that they stand under and by what they look like.
import { services } from "../../../fakes/registry.ts";
import { snakeCase } from "../values.ts";

export const REDACTED = "REDACTED";

const CREDENTIAL_NAME =
  /(^|_)(token|secret|password|passwd|pwd|passphrase|authorization|auth|cookies?|credentials?|signature|sig|jwt|bearer|apikey|cvv|cvc|(api|access|secret|private|signing|subscription)_key|session_id)$/;
const PAGING_TOKEN_NAME = /(^|_)(page|next|continuation|sync|cursor|idempotency)_token$/;

export function isCredentialName(name: string): boolean {
  const normalized = snakeCase(name);
  return CREDENTIAL_NAME.test(normalized) && !PAGING_TOKEN_NAME.test(normalized);
}

/** A match is redacted, except for its first group. */
const CREDENTIAL_PATTERNS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?/g,
  /\b(Bearer )(?=[\w.~+/=-]{0,200}[\d_.-]\w)[\w.~+/=-]{8,}/gi,
  /\b(Basic )(?=[a-z]?[A-Za-z\d+/]{0,200}[a-z\d][A-Z])[A-Za-z\d+/]{12,}=*/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /()\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|shpat_|AIza|ya29\.)[\w-]{12,}/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(:\/\/)[^\s/@:]{0,200}:[^\s/@]{1,200}(?=@)/g,
  /([?&](?:key|code)=)[\w.%-]{16,}/g,
  /(\bpassword is )\S+/gi,
  // The address of a hook or a bot is itself the secret.
  /(\/\/hooks\.[\w./-]{1,200}\/|\/webhooks?\/(?:[\w-]{1,64}\/){1,4}|\/bot)[\w:-]{20,}/g,
];

const ASSIGNMENT = /(?<![\w-])([\w-]{1,40})(\\?["']?(?:=|: ?| = )\\?["']?)(?=([^\s"'\\&,;]{1,4000}))/g;

/** Finds the likes of `api_key=…` and `"password": "…"`. A plain word after a bare colon is taken for prose. */
function findCredentialAssignments(text: string): string[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, name = "", separator = "", value = ""]) => {
    const isProse = /^: ?$/.test(separator) && /^(\$.*|[a-z]+[.!?)]*)$/i.test(value) && !/pass/i.test(name);
    return isCredentialName(name) && !isProse ? [name + separator + value] : [];
  });
}

export function redactCredentials(text: string): string {
  let redacted = text;
  for (const { shape, dummy } of services.flatMap(({ liveTokens = [] }) => liveTokens))
    redacted = redacted.replace(shape, dummy);
  for (const shape of CREDENTIAL_PATTERNS) redacted = redacted.replace(shape, `$1${REDACTED}`);
  for (const assignment of new Set(findCredentialAssignments(redacted)))
    redacted = redacted.replaceAll(assignment, () =>
      assignment.replace(/([=:] ?\\?["']?).*/, `$1${REDACTED}`),
    );
  return redacted;
}

/** Gives the parts of a credential that could turn up elsewhere, as a token does without its "Bearer". */
export function secretPartsOf(value: string): string[] {
  const basic = /^Basic (\S+)/i.exec(value)?.[1];
  const password = basic && Buffer.from(basic, "base64").toString().split(":").at(-1);
  const words = value.split(/[\s;]+/).map((word) => word.replace(/^[\w-]+=(?=[^=])/, ""));
  return [...words, password ?? ""].filter((word) => word.length >= 8 && /[^a-z]/.test(word.slice(1)));
}

// Finds credentials by where they stand and by what they look like.
import { services } from "../../../fakes/registry.ts";
import { snakeCase } from "../../../fakes/models/traces/values.ts";

export const DROPPED = "REDACTED";

const NAME =
  /(^|_)(token|secret|password|passwd|pwd|passphrase|authorization|auth|cookies?|credentials?|signature|sig|jwt|bearer|apikey|cvv|cvc|(api|access|secret|private|signing|subscription)_key|session_id)$/;
const PAGING = /(^|_)(page|next|continuation|sync|cursor|idempotency)_token$/;

export function isCredentialName(name: string): boolean {
  const spelled = snakeCase(name);
  return NAME.test(spelled) && !PAGING.test(spelled);
}

/** What a pattern's first group matches is kept. */
const SHAPES = [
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

const ASSIGNED = /(?<![\w-])([\w-]{1,40})(\\?["']?(?:=|: ?| = )\\?["']?)(?=([^\s"'\\&,;]{1,4000}))/g;

/** As in `api_key=…` or `"password": "…"`. After a bare colon, a plain word is prose. */
function assignedIn(text: string): string[] {
  return [...text.matchAll(ASSIGNED)].flatMap(([, name = "", sign = "", value = ""]) => {
    const isProse = /^: ?$/.test(sign) && /^(\$.*|[a-z]+[.!?)]*)$/i.test(value) && !/pass/i.test(name);
    return isCredentialName(name) && !isProse ? [name + sign + value] : [];
  });
}

export function withoutCredentials(text: string): string {
  let rest = text;
  for (const { shape, dummy } of services.flatMap(({ liveTokens = [] }) => liveTokens))
    rest = rest.replace(shape, dummy);
  for (const shape of SHAPES) rest = rest.replace(shape, `$1${DROPPED}`);
  for (const found of new Set(assignedIn(rest)))
    rest = rest.replaceAll(found, () => found.replace(/([=:] ?\\?["']?).*/, `$1${DROPPED}`));
  return rest;
}

/** The parts of a credential's value that could turn up elsewhere, as a token does without its "Bearer". */
export function secretsIn(value: string): string[] {
  const basic = /^Basic (\S+)/i.exec(value)?.[1];
  const password = basic && Buffer.from(basic, "base64").toString().split(":").at(-1);
  const words = value.split(/[\s;]+/).map((word) => word.replace(/^[\w-]+=(?=[^=])/, ""));
  return [...words, password ?? ""].filter((word) => word.length >= 8 && /[^a-z]/.test(word.slice(1)));
}

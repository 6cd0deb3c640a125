// Whether a call failed, and which fault does the same. Most formats have no flag for it, so the words decide.
import { isRecord, show, valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Ending } from "../trace.ts";

export interface Failed {
  /** The fault's kind and settings. */
  fault: Fields & { kind: string };
  /** The caller could not know whether a write had landed. */
  isUncertain: boolean;
  /** What the trace shows. */
  evidence: string;
}

const ERROR_TEXT =
  /^\W*((\w+\.)*\w*(error|exception)\b(?! rate)|traceback|an error occurred|(mcp|tool)[ _](use_)?error|((the )?(tool|call|request) )*(failed|timed out)|timeout\b|http [45]\d\d|[45]\d\d (gateway|bad|internal|service|too many))/i;
const WIRE_TEXT =
  /^.{0,120}\b(timed out|deadline exceeded|ETIMEDOUT|ECONNRESET|ECONNREFUSED|socket hang up)/i;
const STATUS_IN_TEXT = /(?:^|\b(?:http|status|code|error|returned|with)\W{0,4}(?:code\W{0,4})?)([45]\d\d)\b/i;

const TIMEOUT = /time[ds]?[ _-]?out|deadline|abort/i;
const RESET =
  /reset|hang up|closed|disconnect|EPIPE|broken pipe|empty_response|fetch failed|connection ?error/i;
const UNSENT = /ECONNREFUSED|connection.refused|ENOTFOUND|EAI_AGAIN|name_not_resolved|connect.?timeout/i;
const THROTTLE = /rate.?limit|too many requests|throttl/i;
const DEAD_TOKEN =
  /unauthori[sz]ed|invalid_auth|not_authed|token.(revoked|expired)|authentication.(error|required)/i;

const MARGIN_MS = 1000;
const LONGEST_WAIT_MS = 60_000;

function isFilled(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

function isErrorAnswer(answer: unknown): boolean {
  if (typeof answer === "string") return ERROR_TEXT.test(answer.slice(0, 200)) || WIRE_TEXT.test(answer);
  if (!isRecord(answer)) return false;
  // A record that was read may tell of a failure of its own, as a declined payment does.
  if ("id" in answer) return false;
  const payloads = isRecord(answer.data) ? Object.values(answer.data) : [];
  return (
    [answer.error, answer.errors, answer.isError, answer.is_error].some(isFilled) ||
    [answer, ...payloads].some((one) => isRecord(one) && (one.ok === false || one.success === false)) ||
    answer.status === "error" ||
    answer.status === "timeout"
  );
}

function textAt(answer: unknown, ...paths: string[]): string | undefined {
  return paths.map((path) => valueAt(answer, path)).find((value) => typeof value === "string");
}

function refusal({ answer, error }: Ending, status: number | undefined): Failed["fault"] {
  const code = textAt(answer, "error.code", "errors.0.extensions.code", "code", "error");
  const said = textAt(answer, "error.message", "errors.0.message", "message", "description");
  const isCode = code !== undefined && /^[\w.-]+$/.test(code);
  const message = said ?? (isCode ? undefined : (code ?? (typeof answer === "string" ? answer : error)));
  return {
    kind: "reject",
    status,
    code: isCode ? code : undefined,
    message: message?.slice(0, 300) || undefined,
  };
}

/** A client that gave up by itself has to be made to again: it may not treat a 504 as it does its own timeout. */
function timeout({ waitedMs }: Ending): Failed["fault"] {
  const delayMs = waitedMs && Math.min(Math.ceil(waitedMs / 100) * 100 + MARGIN_MS, LONGEST_WAIT_MS);
  return { kind: "timeout", delayMs };
}

function faultFor(ending: Ending, words: string): Omit<Failed, "evidence"> {
  const certain = (fault: Failed["fault"]): Omit<Failed, "evidence"> => ({ fault, isUncertain: false });
  const uncertain = (fault: Failed["fault"]): Omit<Failed, "evidence"> => ({ fault, isUncertain: true });
  const given = ending.status ?? 0;
  const status = given >= 400 ? given : Number(STATUS_IN_TEXT.exec(words)?.[1]) || undefined;
  if (status === 429 || THROTTLE.test(words)) {
    const seconds = Number(ending.retryAfter ?? /retry.?after\D{0,4}(\d+)/i.exec(words)?.[1]);
    return certain({
      kind: "rate_limit",
      retryAfter: Number.isFinite(seconds) && seconds >= 0 ? seconds : undefined,
    });
  }
  if (status === 401 || (status !== 403 && DEAD_TOKEN.test(words))) return certain({ kind: "auth_expired" });
  if (given >= 400 && given < 500 && given !== 408) return certain(refusal(ending, status));
  if (UNSENT.test(words) && given === 0) return certain({ kind: "reset" });
  if (ending.unanswered || status === 504) return uncertain(timeout(ending));
  if (status === 408 || status === 524 || TIMEOUT.test(words))
    return uncertain({ ...timeout(ending), status: given >= 400 ? given : undefined });
  if (status === 502) return uncertain({ kind: "error", status });
  if (status !== undefined)
    return certain(status >= 500 ? { kind: "error", status } : refusal(ending, status));
  const isCutOff = ending.waitedMs !== undefined || (given === 0 && RESET.test(words));
  return isCutOff ? uncertain({ kind: "reset" }) : certain(refusal(ending, status));
}

export function failureOf(ending: Ending): Failed | undefined {
  const { answer, status, error, unanswered } = ending;
  const isBadStatus = status !== undefined && status >= 400;
  if (!unanswered && error === undefined && !isBadStatus && !isErrorAnswer(answer)) return undefined;
  const said = typeof answer === "string" ? answer : JSON.stringify(answer);
  const words = [error, said].filter(Boolean).join(" ").slice(0, 2000);
  const shown = [isBadStatus && `HTTP ${status}`, words && show(error || answer, 60)]
    .filter(Boolean)
    .join(" ");
  return { ...faultFor(ending, words), evidence: unanswered ? "no answer" : shown || "an error" };
}

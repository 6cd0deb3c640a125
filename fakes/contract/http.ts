import type { IncomingHttpHeaders } from "node:http";
import { pastLimit, Refusal } from "../../world/failure.ts";
import { jsonWithinLimits } from "../shared/json-limits.ts";

const MAX_FIELDS = 10_000;

export interface Request {
  method: string;
  /** What links in replies start with: the vendor's address, or the service's base URL. */
  origin: string;
  /** The vendor's host, unless the request came by base URL. */
  host?: string;
  /** Without the query, and without a base URL's prefix. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Real time, in epoch milliseconds, for headers that a client compares with its own clock. */
  receivedAt: number;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string | Buffer;
  /** Headers that name a moment in epoch milliseconds, each with how long after the reply is sent that is. */
  deadlines?: Record<string, number>;
}

export function json(status: number, value: unknown, headers: Record<string, string> = {}): Reply {
  return {
    status,
    headers: { "content-type": "application/json; charset=utf-8", ...headers },
    body: JSON.stringify(value),
  };
}

export function retryAfterHeader(seconds: number | undefined): Record<string, string> {
  return seconds === undefined ? {} : { "retry-after": String(seconds) };
}

export function mediaType(request: Pick<Request, "headers">): string {
  const type = request.headers["content-type"] ?? "";
  const end = type.indexOf(";");
  return (end < 0 ? type : type.slice(0, end)).trim().toLowerCase();
}

/** Nothing for an empty body. */
export function jsonBody(request: Request): unknown {
  if (request.body.length === 0) return undefined;
  const value = jsonWithinLimits(request.body.toString());
  if (value !== undefined) return value;
  throw new Refusal({
    reason: "refused",
    status: 400,
    code: "invalid_json",
    message: "The body is not valid JSON",
  });
}

/** The credential in an `Authorization` header of this scheme. */
export function credentialOf(request: Request, scheme: "Bearer" | "Basic"): string | undefined {
  const [given = "", value] = request.headers.authorization?.trim().split(/\s+/) ?? [];
  if (value === undefined || given.toLowerCase() !== scheme.toLowerCase()) return undefined;
  return scheme === "Basic" ? Buffer.from(value, "base64").toString() : value;
}

export function checkFieldCount(count: number): void {
  if (count > MAX_FIELDS) throw pastLimit("the request has more fields", MAX_FIELDS);
}

export function formBody(request: Request): Record<string, string> {
  const text = request.body.toString();
  if (text.length > MAX_FIELDS) checkFieldCount(text.split("&", MAX_FIELDS + 1).length);
  return Object.fromEntries(new URLSearchParams(text));
}

/** "GET api.example.com/v1/things". It leaves out the query, which can hold a credential. */
export function describeRequest(request: Request): string {
  return `${request.method} ${request.host ?? ""}${request.path}`;
}

// The live page talks to the gateway's control API through this client.

import { formatProblem, type Problem } from "../../../../scenario/parsing/problem.ts";

const TOKEN_KEY = "faultgate token";

export class TokenError extends Error {}

/** The token stays with this tab and travels only in a header, so it is in no address, log or Referer. */
export function storeToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

function headersFor(token: string | null): Headers {
  try {
    return new Headers(token === null ? {} : { authorization: `Bearer ${token}` });
  } catch {
    throw new TokenError("A token cannot hold those characters.");
  }
}

export async function callApi<Result>(method: string, path: string, body?: unknown): Promise<Result> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const request = { method, headers: headersFor(token), body: JSON.stringify(body) };
  const response = await fetch(`/_faultgate/${path}`, request).catch(() => {
    throw new Error("The gateway does not answer.");
  });
  if (response.status === 401)
    throw new TokenError(token === null ? "" : "That is not this gateway's token.");
  const result = await response.json();
  if (!response.ok) throw new Error(result.error, { cause: result.problems });
  return result;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

/** Words a refused fault by the form's own keys, without the `faults[0]` that the request held it at. */
export function formatFaultError(thrown: unknown): string {
  const { message, cause } = asError(thrown);
  if (!Array.isArray(cause)) return message;
  return cause
    .map((problem: Problem) => formatProblem({ ...problem, path: problem.path.slice(2) }))
    .join("\n");
}

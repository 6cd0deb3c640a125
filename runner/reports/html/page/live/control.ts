// The page's way to the control API.

import { formatProblem, type Problem } from "../../../../scenario/parsing/problem.ts";

const TOKEN = "faultgate token";

export class NeedsToken extends Error {}

/** It stays with this tab and travels only in a header, so it is in no address, log or Referer. */
export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN, token);
}

function headersFor(token: string | null): Headers {
  try {
    return new Headers(token === null ? {} : { authorization: `Bearer ${token}` });
  } catch {
    throw new NeedsToken("A token cannot hold those characters.");
  }
}

export async function ask<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
  const token = sessionStorage.getItem(TOKEN);
  const request = { method, headers: headersFor(token), body: JSON.stringify(body) };
  const response = await fetch(`/_faultgate/${path}`, request).catch(() => {
    throw new Error("The gateway does not answer.");
  });
  if (response.status === 401)
    throw new NeedsToken(token === null ? "" : "That is not this gateway's token.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error, { cause: answer.problems });
  return answer;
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

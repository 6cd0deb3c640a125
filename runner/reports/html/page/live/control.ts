// The live page talks to the gateway's control API through this client.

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
  if (!response.ok) throw new Error(result.error);
  return result;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

import { z } from "zod";
import { maybe, maybeText } from "../../../fakes/contract/traces.ts";
import type { Format, HttpCall } from "../trace.ts";
import { decoded } from "../../../fakes/models/traces/values.ts";

const pairs = z.array(z.object({ name: z.string(), value: z.string().catch("") })).catch([]);
const content = maybe(z.object({ mimeType: maybeText, text: maybeText, encoding: maybeText, params: pairs }));

const entry = z.object({
  startedDateTime: maybeText,
  time: maybe(z.coerce.number().positive()),
  _error: maybeText,
  request: z.object({
    method: z.string().toUpperCase(),
    url: z.string().refine((url) => URL.canParse(url)),
    headers: pairs,
    postData: content,
  }),
  response: maybe(
    z.object({
      status: maybe(z.coerce.number().int().min(100).max(599)),
      headers: pairs,
      content,
      _error: maybeText,
    }),
  ),
});
type Entry = z.output<typeof entry>;

const archive = z.object({ log: z.object({ entries: z.array(z.unknown()) }) });

function byName(headers: z.output<typeof pairs> = []): Record<string, string> {
  return Object.fromEntries(headers.map(({ name, value }) => [name.toLowerCase(), value]));
}

function bodyIn(part: z.output<typeof content>, contentType = ""): unknown {
  if (!part?.text) {
    const fields = part?.params.map(({ name, value }) => [name, value]) ?? [];
    return fields.length > 0 ? Object.fromEntries(fields) : undefined;
  }
  const body = decoded(part.encoding === "base64" ? Buffer.from(part.text, "base64").toString() : part.text);
  const isForm = typeof body === "string" && /x-www-form-urlencoded/i.test(part.mimeType || contentType);
  return isForm ? Object.fromEntries(new URLSearchParams(body)) : body;
}

function callOf({ request, response, time, _error }: Entry): HttpCall {
  const headers = byName(request.headers);
  const status = response?.status;
  const error = response?._error || _error || undefined;
  return {
    type: "http",
    method: request.method,
    url: request.url,
    headers,
    body: bodyIn(request.postData, headers["content-type"]),
    ending:
      status === undefined
        ? { error, unanswered: error === undefined, waitedMs: time }
        : { status, answer: bodyIn(response?.content), retryAfter: byName(response?.headers)["retry-after"] },
  };
}

/** What a browser fetches in order to show a page. */
function isAsset({ request, response }: Entry): boolean {
  const isShown = /^(image|font|audio|video)\/|css|javascript|html/.test(response?.content?.mimeType ?? "");
  return request.method === "GET" && isShown && (response?.status ?? 500) < 400;
}

export const har: Format = {
  name: "HAR",
  read(documents, notes) {
    const archives = documents.flatMap((document) => archive.safeParse(document).data ?? []);
    if (archives.length === 0) return undefined;
    const entries = archives
      .flatMap(({ log }) => log.entries)
      .flatMap((given) => {
        const { data } = entry.safeParse(given);
        if (data && !isAsset(data)) return [data];
        notes.add(
          data ? "left out a web page or one of its assets" : "left out an entry with no method or URL",
        );
        return [];
      });
    const startOf = ({ startedDateTime = "" }: Entry): number => Date.parse(startedDateTime);
    if (entries.every((one) => startOf(one) > 0)) entries.sort((a, b) => startOf(a) - startOf(b));
    return { steps: entries.map(callOf), tools: [] };
  },
};

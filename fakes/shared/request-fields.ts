import { isRecord } from "../../rules/match/values.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { isCredential } from "../../world/redaction/credential-fields.ts";
import { formBody, jsonBody, mediaType, type Request } from "../contract/http.ts";

/** Drops credentials, so that they neither filter a list nor reach the journal, except those that `isField` picks. */
export function queryOf(request: Request, isField?: (name: string) => boolean): Fields {
  const names = [...new Set(request.query.keys())].filter(
    (name) => !request.query.getAll(name).some((value) => isCredential(name, value)) || isField?.(name),
  );
  return Object.fromEntries(
    names.map((name) => {
      const values = request.query.getAll(name);
      return [name, values.length > 1 ? values : values[0]];
    }),
  );
}

/** Parses JSON, a form or plain text. `curl -d` labels JSON as a form, so what looks like JSON is read as JSON. */
export function bodyOf(request: Request): unknown {
  const type = mediaType(request);
  const text = request.body.toString();
  if (text === "" || type.includes("json") || /^\s*[{[]/.test(text)) return jsonBody(request);
  return type === "application/x-www-form-urlencoded" ? formBody(request) : text;
}

export function fieldsIn(body: unknown): Fields {
  return isRecord(body) ? body : {};
}

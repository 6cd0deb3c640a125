import fc from "fast-check";
import { awkward } from "./arbitraries.ts";

function placesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

/** Changes one value, which may be inside the JSON that a text holds. */
function mutate(holder, [pick, ...deeper], replacement) {
  const places = placesIn(holder);
  if (places.length === 0) return holder;
  const [parent, key] = places[pick % places.length];
  const isJson = typeof parent[key] === "string" && parent[key].startsWith('{"') && parent[key].endsWith("}");
  parent[key] =
    isJson && deeper.length > 0
      ? JSON.stringify(mutate(JSON.parse(parent[key]), deeper, replacement))
      : replacement;
  return holder;
}

const replacement = fc.oneof(awkward, fc.constantFrom(undefined, "{{n}}", "https://a.example/%zz:("));
const change = fc.tuple(fc.array(fc.nat(), { minLength: 1, maxLength: 2 }), replacement);
export const changes = fc.array(change, { minLength: 1, maxLength: 4 });

export function damaged(original, made) {
  const copy = JSON.parse(JSON.stringify(original));
  for (const [picks, value] of made) mutate(copy, picks, structuredClone(value));
  return copy;
}

// Two changes to the bundled code, neither of which changes what it does.
import { parseSync, Visitor } from "rolldown/utils";

export const adapt = {
  name: "adapt",
  renderChunk(code, { fileName }) {
    const edits = [];
    new Visitor({
      // Node 20 gives each object that is built as `{ ...a, b }` a hidden class of its own, which makes building
      // and reading it some twenty times slower. With anything before the spread, it does not.
      ObjectExpression({ properties: [first, second] }) {
        if (second && first.type === "SpreadElement") edits.push([first.start, first.start, "...null, "]);
      },
      // Code from a cache cannot import by itself, so load.cjs lends it a function that can.
      ImportExpression({ start }) {
        edits.push([start, start + "import".length, "importModule"]);
      },
    }).visit(parseSync(fileName, code).program);
    edits.sort(([a], [b]) => a - b);
    const parts = edits.map(([start, , text], index) => code.slice(edits[index - 1]?.[1] ?? 0, start) + text);
    return parts.join("") + code.slice(edits.at(-1)?.[1] ?? 0);
  },
};

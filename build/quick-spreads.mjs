// Node 20 gives each object that is built as `{ ...a, b }` a hidden class of its own, which makes building and
// reading it some twenty times slower. With anything before the spread it does not, so this puts nothing there.
import { parseSync, Visitor } from "rolldown/utils";

export const quickSpreads = {
  name: "quick-spreads",
  renderChunk(code, { fileName }) {
    const starts = [];
    new Visitor({
      ObjectExpression({ properties: [first, second] }) {
        if (second && first.type === "SpreadElement") starts.push(first.start);
      },
    }).visit(parseSync(fileName, code).program);
    starts.sort((a, b) => a - b);
    return [0, ...starts].map((start, index) => code.slice(start, starts[index])).join("...null, ");
  },
};

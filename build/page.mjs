// The browser's side of the HTML report: one script and one style sheet, which every page then carries inline.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { licencesOf } from "./bundle.mjs";

export const PAGE = "runner/reports/html/page";

export async function bundlePage(root) {
  const source = join(root, PAGE);
  const { output } = await build({
    cwd: source,
    input: "./main.tsx",
    platform: "browser",
    tsconfig: join(source, "tsconfig.json"),
    output: { format: "iife", minify: true },
    write: false,
  });
  const sheets = readdirSync(join(source, "styles")).sort();
  const assets = {
    "page.js": `/*\n${licencesOf(output).join("\n\n")}*/\n${output[0].code}`,
    "page.css": sheets.map((name) => readFileSync(join(source, "styles", name), "utf8")).join("\n"),
  };
  const dir = join(root, "dist/runner/reports/html/assets");
  mkdirSync(dir, { recursive: true });
  for (const [name, text] of Object.entries(assets)) {
    if (/<\/(script|style)|<!--/i.test(text)) throw new Error(`${name} would end the element that holds it`);
    // A browser hashes an inline element after it has turned CRLF into LF.
    writeFileSync(join(dir, name), text.replaceAll("\r\n", "\n"));
  }
}

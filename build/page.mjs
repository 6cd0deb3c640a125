// Builds the script and the style sheet that every HTML report carries inline.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "rolldown";
import { formatLicences } from "./licences.mjs";

export async function bundlePage() {
  const source = resolve("runner/reports/html/page");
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
    "page.js": `/*\n${formatLicences(output)}*/\n${output[0].code}`,
    "page.css": sheets.map((name) => readFileSync(join(source, "styles", name), "utf8")).join("\n"),
  };
  for (const [name, text] of Object.entries(assets)) {
    if (/<\/(script|style)|<!--/i.test(text)) throw new Error(`${name} would end the element that holds it`);
    // A browser hashes an inline element after it has turned CRLF into LF.
    writeFileSync(join("dist/assets", name), text.replaceAll("\r\n", "\n"));
  }
}

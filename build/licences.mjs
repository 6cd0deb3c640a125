import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Lists the name, version and licence text of every package whose code is in these bundled chunks. */
export function formatLicences(chunks) {
  const files = chunks.flatMap(({ moduleIds = [] }) => moduleIds);
  const packages = new Set(
    files.flatMap((file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? []),
  );
  const texts = [...packages].sort().map((dir) => {
    const { name, version, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
    const file = readdirSync(dir).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version}\n\n${file ? readFileSync(join(dir, file), "utf8") : `Licence: ${license}\n`}`;
  });
  return texts.join("\n\n");
}

import { writeFileSync } from "node:fs";
import { importSource } from "./bundle.mjs";

const { renderCoveragePage } = await importSource("build/coverage-page.ts");
writeFileSync("docs/coverage.md", await renderCoveragePage());

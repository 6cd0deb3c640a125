import { writeFileSync } from "node:fs";
import { importSource } from "./bundle.mjs";

const { coveragePage } = await importSource("build/coverage-page.ts");
writeFileSync("docs/coverage.md", await coveragePage());

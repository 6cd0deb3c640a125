import { writeFileSync } from "node:fs";
import { coveragePage } from "../dist/build/coverage-page.js";

writeFileSync(new URL("../docs/coverage.md", import.meta.url), await coveragePage());

import { defineConfig } from "vitest/config";
import { INTERCEPTED_SUFFIX } from "./test/support/intercepted-suffix.ts";

const INTERCEPTED = `test/**/*${INTERCEPTED_SUFFIX}`;

const common = {
  // Loading the package and the vendors' SDKs afresh for each file would take minutes.
  isolate: false,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  maxConcurrency: 8,
  // The source must see CommonJS packages as Node shows them.
  deps: { interopDefault: false },
  // One test imports the built package for a second copy of `Refusal`, and it must load as it does for a user.
  server: { deps: { external: [/\/dist\//] } },
};

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    // Most tests wait on processes and timers, so there are more workers than cores.
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...common,
          name: "direct",
          include: ["test/**/*.test.ts"],
          exclude: ["test/e2e/install/**", INTERCEPTED],
        },
      },
      { test: { ...common, name: "intercepted", include: [INTERCEPTED] } },
    ],
  },
});

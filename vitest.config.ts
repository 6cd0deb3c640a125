import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/install/**"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most tests wait on processes and timers, so there are more workers than cores.
    maxWorkers: 3,
    maxConcurrency: 8,
    // The tests load the built package as a user's program would, untransformed.
    server: { deps: { external: [/\/dist\//] } },
  },
});

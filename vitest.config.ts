import { defineConfig } from "vitest/config";

// These call `behindGateway`, which changes their process for good, so the others must not share it.
const INTERCEPTED = [
  "test/fakes/**/*.test.ts",
  "test/faults/each-service.test.ts",
  "test/mcp/vendors.test.ts",
];

const common = {
  // Loading the package and the vendors' SDKs afresh for each file would take minutes.
  isolate: false,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  maxConcurrency: 8,
  // The tests load the built package as a user's program would, untransformed.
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
          exclude: ["test/install/**", ...INTERCEPTED],
        },
      },
      { test: { ...common, name: "intercepted", include: INTERCEPTED } },
    ],
  },
});

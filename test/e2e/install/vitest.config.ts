import { defineConfig } from "vitest/config";

// Apart from the other tests, because installing needs the package registry.
export default defineConfig({
  test: {
    include: ["test/e2e/install/*.test.ts"],
    testTimeout: 400_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});

import { defineConfig } from "vitest/config";

// These tests run apart from the others, because installing needs the package registry.
export default defineConfig({
  test: {
    include: ["test/e2e/install/*.test.ts"],
    testTimeout: 400_000,
    hookTimeout: 400_000,
    maxWorkers: 2,
  },
});

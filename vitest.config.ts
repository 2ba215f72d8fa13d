import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,packages/dev,services}/*/test/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    // Importing Google's clients once per file would take longer than the tests do.
    isolate: false,
    env: { METADATA_SERVER_DETECTION: "none" },
  },
});

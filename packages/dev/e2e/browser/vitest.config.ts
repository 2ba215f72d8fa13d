import { defineConfig } from "vitest/config";

// The tests that need Chromium, which `npm test` leaves out.
export default defineConfig({
  test: {
    include: ["browser/*.test.ts"],
    testTimeout: 180_000,
    hookTimeout: 60_000,
    env: { METADATA_SERVER_DETECTION: "none" },
  },
});

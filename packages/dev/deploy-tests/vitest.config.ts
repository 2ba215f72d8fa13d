import { defineConfig } from "vitest/config";

// The checks that need Terraform, which `npm test` leaves out.
export default defineConfig({
  test: { include: ["terraform/*.test.ts"], testTimeout: 900_000, hookTimeout: 900_000 },
});

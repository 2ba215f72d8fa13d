import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These are short files that take long. Started last, they would leave the other workers idle. */
const SLOW = /simulation|local\.test|cli\/run|cost/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ["{packages,packages/dev,services}/*/test/**/*.test.ts"],
    // Long enough for the slowest test on a busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // One more than there are cores, since a worker often waits for a timer or another process.
    maxWorkers: Math.min(availableParallelism() + 1, 6),
    sequence: { sequencer: SlowFirst },
    // Importing Google's clients once per file would take longer than the tests do.
    isolate: false,
    // Most of what a test allocates is garbage at once, and is then never copied.
    execArgv: ["--min-semi-space-size=64", "--max-semi-space-size=64"],
    env: { METADATA_SERVER_DETECTION: "none" },
  },
});

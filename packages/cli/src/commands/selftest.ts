import { open } from "node:fs/promises";
import { InputError, MINUTE_MS, messageOf } from "@bqbm/core";
import { anonymous, reportText, resultLines, scratchPlanLines } from "@bqbm/operations/selftest/report";
import { planScratch } from "@bqbm/operations/selftest/scratch";
import { CHECKS, runSelftest } from "@bqbm/operations/selftest/selftest";
import { withCloud } from "@bqbm/operations/session";
import { version } from "../../../../package.json";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { printerFor, printJson, printNotice } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

const WAIT_MINUTES = 5;

interface SelftestOptions extends AskOptions {
  location: string;
  only?: string[];
  out?: string;
  wait?: number;
}

export function selftest(options: SelftestOptions): Promise<ExitCode> {
  const { location, only, json } = options;
  const unknown = only?.find((id) => !CHECKS.some((check) => check.id === id));
  if (unknown)
    throw new InputError(`There is no check "${unknown}". There are: ${CHECKS.map(({ id }) => id).join(", ")}.`);
  if (!/^(us|eu|[a-z]+-[a-z]+\d+)$/i.test(location)) {
    throw new InputError(`"${location}" is not a location. Write US, EU or a region such as europe-west1.`);
  }
  const isEmulator = Boolean(process.env.BQBM_EMULATOR);
  // The emulator flushes a buffer only after 90 minutes.
  const waitMs = (options.wait ?? (isEmulator ? 0 : WAIT_MINUTES)) * MINUTE_MS;

  return withCloud(options, async (session) => {
    const plan = planScratch(session.cloud.connection.project, location);
    const answer = await approve(scratchPlanLines(plan, only), "Run the selftest?", options);
    if (answer !== "approved") {
      if (json) printJson({ plan });
      return answer === "dryRun" ? EXIT.ok : EXIT.failed;
    }
    const path = options.out ?? `${plan.bucket}.md`;
    const file = await open(path, "wx").catch((error: unknown) => {
      throw new InputError(`The report cannot be written (${messageOf(error)}). Name a new file with --out.`);
    });
    session.onClose(() => file.close());

    const result = await withInterrupt((signal) =>
      withProgress("Trying", (update) => {
        signal.addEventListener("abort", () => printNotice("Cleaning up. Another Ctrl-C would leave that undone."));
        const onProgress = (done: number, total: number): void => update(`Trying: ${done} of ${total} done`);
        return runSelftest(session, plan, { signal, waitMs, only, onProgress });
      }),
    );
    printerFor(json)(...resultLines(result));
    const cloud = isEmulator ? "the emulator" : "Google Cloud";
    await file.writeFile(
      reportText(result, `bqbm ${version} on Node ${process.version}, against ${cloud} in ${location}.`),
    );
    printNotice(
      `The report is in ${path}. It holds none of your names or data, so you can paste it into a bug report.`,
    );
    if (json) printJson({ ...anonymous(result), report: path });
    return result.ok ? EXIT.ok : EXIT.failed;
  });
}

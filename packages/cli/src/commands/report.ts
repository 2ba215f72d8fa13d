import { writeFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { InputError, messageOf, parseInstant } from "@bqbm/core";
import { evidenceLines } from "@bqbm/operations/reports/evidence";
import { evidencePage } from "@bqbm/operations/reports/evidence-page";
import { withSession } from "@bqbm/operations/session";
import { gatherEvidence, parsePrices } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printerFor, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export function report(flags: GlobalOptions & { since: string; out?: string; price?: string[] }): Promise<ExitCode> {
  // A report streams through the estate, and V8 would let its garbage grow to three times what is in use.
  setFlagsFromString("--heap-growing-percent=30");
  const { out, json } = flags;
  const prices = parsePrices(flags.price ?? []);
  if (out !== undefined && !/\.html?$/i.test(out))
    throw new InputError(`--out writes a page, so "${out}" must end in .html. For the facts alone, use --json.`);
  return withSession(flags, async (session) => {
    const since = parseInstant(flags.since, session.now());
    const evidence = await withProgress("Gathering", () => gatherEvidence(session, { since, prices }));
    if (out !== undefined) {
      await writeFile(out, evidencePage(evidence)).catch((error: unknown) => {
        throw new InputError(`${out} cannot be written. Check its folder: ${messageOf(error)}`);
      });
    }
    if (json) printJson(evidence);
    else print(...evidenceLines(evidence));
    printerFor(json)(out ? `Wrote ${out}.` : "--out FILE.html writes the whole report as a page.");
    return evidence.gaps.length === 0 ? EXIT.ok : EXIT.failed;
  });
}

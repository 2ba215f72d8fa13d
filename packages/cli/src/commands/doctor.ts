import { type Diagnosis, diagnose } from "@bqbm/operations/doctor/diagnose";
import { findingLines } from "@bqbm/operations/doctor/report";
import { counted, numberText } from "@bqbm/operations/reports/wording";
import { withSession } from "@bqbm/operations/session";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export async function doctor(options: GlobalOptions): Promise<ExitCode> {
  const diagnosis = await withSession(options, (session) =>
    withProgress("Checking", (update) => diagnose(session, update)),
  );
  if (options.json) printJson(diagnosis);
  else for (const lines of paragraphs(diagnosis)) print(...lines);
  return diagnosis.ok ? EXIT.ok : EXIT.failed;
}

function paragraphs({ checked, findings, notChecked, neverChecked }: Diagnosis): string[][] {
  const faults = findings.filter(({ severity }) => severity === "fault").length;
  return [
    ...findings.map(findingLines),
    ...notChecked.map(({ subject, why }) => [`not checked: ${subject}`, `  ${why}`, ""]),
    ["Never checked:", ...neverChecked.map((line) => `  - ${line}`), ""],
    [
      `${counted(checked.datasets, "dataset")} and ${counted(checked.policyFiles, "policy file")}: ` +
        `${counted(faults, "fault")}, ${counted(findings.length - faults, "warning")}` +
        `${notChecked.length > 0 ? `, ${numberText(notChecked.length)} not checked` : ""}.`,
    ],
  ];
}

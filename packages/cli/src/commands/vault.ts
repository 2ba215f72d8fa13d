import { syncLines, vaultPlanLines } from "@bqbm/operations/reports/vault";
import { counted } from "@bqbm/operations/reports/wording";
import { withSession } from "@bqbm/operations/session";
import { makeVault, planVault, type VaultInitOptions } from "@bqbm/operations/vault/init";
import { syncVault } from "@bqbm/recovery";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printerFor, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export function initVault(uri: string, options: VaultInitOptions & AskOptions): Promise<ExitCode> {
  return withSession(options, async (session) => {
    const plan = await withProgress("Planning", () => planVault(session, uri, options));
    const question = plan.isLocked ? `Lock gs://${plan.bucket} for good?` : "Set up the trial?";
    const answer = await approve(vaultPlanLines(plan, session.settings.project), question, options);
    if (answer === "approved") {
      await makeVault(session, plan);
      printerFor(options.json)(
        plan.setsVault
          ? "The vault is ready. Upkeep syncs it once a day. To do that now: bqbm vault sync"
          : `The bucket is ready. Set vault_bucket = "${plan.bucket}" in your tfvars file, run terraform apply, then bqbm doctor.`,
      );
    }
    if (options.json) printJson({ ok: answer !== "declined", applied: answer === "approved", plan });
    return answer === "declined" ? EXIT.failed : EXIT.ok;
  });
}

export function sync(options: AskOptions): Promise<ExitCode> {
  const { dryRun = false, json } = options;
  return withSession(options, async (session) => {
    const report = await withInterrupt((signal) =>
      withProgress("Syncing", (update) =>
        syncVault(session, { dryRun, signal, onProgress: (tables) => update(`Synced ${counted(tables, "table")}`) }),
      ),
    );
    if (json) printJson(report);
    else print(...syncLines(report, dryRun));
    return report.ok ? EXIT.ok : EXIT.failed;
  });
}

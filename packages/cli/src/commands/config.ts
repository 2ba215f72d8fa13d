import { adviseConfig, formatProblems } from "@bqbm/core";
import { changeLine } from "@bqbm/operations/config/difference";
import { planReplacement } from "@bqbm/operations/config/replace";
import { findVariables, storeVariables, variablesIn } from "@bqbm/operations/config/stored";
import { notSetUp, withCloud } from "@bqbm/operations/session";
import { checkReason } from "@bqbm/repository";
import type { GlobalOptions } from "../declarations/declare.ts";
import { readSettingsFile, requireValid } from "../input/config-file.ts";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { printerFor, printJson, printNotice } from "../terminal/output.ts";

export function getConfig(options: GlobalOptions): Promise<ExitCode> {
  return withCloud(options, async ({ cloud }) => {
    const stored = await findVariables(cloud);
    if (!stored) throw notSetUp(cloud.connection.project);
    printJson(variablesIn(stored));
    return EXIT.ok;
  });
}

export async function setConfig(file: string, options: AskOptions & { reason?: string }): Promise<ExitCode> {
  checkReason(options.reason);
  const { config, variables } = await requireValid(file, readSettingsFile);
  for (const advice of adviseConfig(config)) printNotice(`${file}: warning: ${formatProblems([advice], "the file")}`);
  const say = printerFor(options.json);
  return withCloud(options, async ({ cloud }) => {
    const { stored, changes } = await planReplacement(cloud, variables);
    const plan = [`Changes to ${stored.uri}:`, ...changes.map(changeLine)];
    const answer = changes.length > 0 ? await approve(plan, "Replace the settings?", options) : "unchanged";
    if (answer === "unchanged") say("The settings are the same. Nothing was changed.");
    if (answer === "approved") {
      await storeVariables(cloud, variables, stored, options.reason);
      say("The next run uses these settings. If they name a new scope or destination, first run: bqbm init");
    }
    if (options.json) printJson({ ok: answer !== "declined", applied: answer === "approved", changes });
    return answer === "declined" ? EXIT.failed : EXIT.ok;
  });
}

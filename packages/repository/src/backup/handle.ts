import { type BackupRequest, InputError, methodOfStagingKey, type ResumeRequest } from "@bqbm/core";
import type { BackupContext, BackupMethod, BackupOutcome } from "./method.ts";
import { identifyBackup, type Reporter } from "./reporter.ts";
import { resumeBackup, takeBackup } from "./take.ts";

/** What both snapshoters do with a message. A resumed request is logged under the run that staged it. */
export async function handleBackupMessage(
  context: BackupContext,
  method: BackupMethod,
  message: BackupRequest | ResumeRequest,
  trace: Reporter,
): Promise<BackupOutcome> {
  const asked = message.kind === "backup" ? message.method : methodOfStagingKey(message.key);
  if (asked !== method.name) throw new InputError(`A request for the ${asked} method was sent to the wrong topic.`);
  if (message.kind === "backup") {
    identifyBackup(trace, message, "configurator");
    return takeBackup(context, method, message, trace);
  }
  const staged = await context.store.staging.read(message.key);
  if (!staged) return { outcome: "nothingStaged" };
  identifyBackup(trace, staged.value.request, "resume");
  return resumeBackup(context, method, staged, trace);
}

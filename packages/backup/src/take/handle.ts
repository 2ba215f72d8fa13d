import {
  type BackupOutput,
  type BackupRequest,
  InputError,
  isPermanent,
  methodOfStagingKey,
  type ResumeRequest,
  type Trace,
} from "@bqbm/core";
import { identifyBackup } from "./identify.ts";
import type { BackupContext, BackupMethod } from "./method.ts";
import { noteRowPolicies } from "./row-policies.ts";
import { resumeBackup, takeBackup } from "./take.ts";

/** What both snapshoters do with a message. A resumed request is logged under the run that staged it. */
export async function handleBackupMessage(
  context: BackupContext,
  method: BackupMethod,
  message: BackupRequest | ResumeRequest,
  trace: Trace,
): Promise<BackupOutput> {
  const asked = message.kind === "backup" ? message.method : methodOfStagingKey(message.key);
  if (asked !== method.name) throw new InputError(`A request for the ${asked} method was sent to the wrong topic.`);
  if (message.kind === "backup") {
    identifyBackup(trace, message, "configurator");
    return takeBackup(context, method, message, trace).catch(async (error: unknown) => {
      // The failure is what has to be told, and the next run tries this again.
      if (isPermanent(error)) await noteRowPolicies(context, message).catch(() => undefined);
      throw error;
    });
  }
  const staged = await context.repository.staging.read(message.key);
  if (!staged) return { outcome: "nothingStaged" };
  identifyBackup(trace, staged.value.request, "resume");
  return resumeBackup(context, method, staged, trace);
}

// A request carries its policy with it, and may wait for days. The operator may have withdrawn its places meanwhile.
import {
  checkDestinations,
  formatProblems,
  MINUTE_MS,
  type Problem,
  Refusal,
  requirePolicy,
  resolveFallback,
  runTimeOf,
  type Settings,
  type StagedRequest,
} from "@bqbm/core";
import { TableEdits } from "@bqbm/gcp";
import { findSettings } from "@bqbm/repository";
import type { Engine } from "../engine.ts";

/** For a request that comes straight from its run, a check this recent is good enough. */
const FRESH_MS = MINUTE_MS;

/** @returns Why the staged request may start no further job, if it may not. Its clone is then deleted. */
export type RevocationCheck = (staged: StagedRequest, isNew: boolean) => Promise<Refusal | undefined>;

export function revocationCheck({ cloud, settings: atStart, now }: Engine): RevocationCheck {
  let last: { at: number; settings: Promise<Settings> } | undefined;
  const read = (maxAgeMs: number): Promise<Settings> => {
    if (last && now() - last.at < maxAgeMs) return last.settings;
    const settings = findSettings(cloud).then((stored) => stored?.settings ?? atStart);
    last = { at: now(), settings };
    settings.catch(() => {
      last = undefined;
    });
    return settings;
  };

  return async (staged, isNew) => {
    const isFirstTry = isNew && staged.retry === 0;
    if (isFirstTry && now() - runTimeOf(staged.request.runId) < FRESH_MS) return undefined;
    const refusal = await revocationOf(await read(isFirstTry ? FRESH_MS : 0), staged);
    // One that cannot be deleted expires.
    if (refusal && staged.plan.clone) await new TableEdits(cloud.bigquery).drop(staged.plan.clone).catch(() => {});
    return refusal;
  };
}

/** The snapshoters may not look up a project's folders, so a place counts as allowed if it is under any of them. */
async function revocationOf(settings: Settings, { request, plan }: StagedRequest): Promise<Refusal | undefined> {
  const { table, method } = request;
  const policy = { ...requirePolicy(request.policy), [method === "export" ? "snapshot" : "export"]: undefined };
  let first: Problem[] | undefined;
  for (const folders of possibleFolders(settings)) {
    const fallback = await resolveFallback(settings.fallback, table, async () => folders);
    const problems = checkDestinations(settings, table, policy, fallback.policy, plan.location);
    if (problems.length === 0) return undefined;
    first ??= problems;
  }
  return new Refusal("revoked", `It was stopped, because the settings have changed. ${formatProblems(first ?? [])}`);
}

/** A destination is made of two fields at most, so of two folders' overrides at most. */
function* possibleFolders({ fallback }: Settings): Generator<string[]> {
  const { folder } = fallback.overrides;
  yield [];
  for (const id of folder.keys()) yield [id];
  for (const [id, { policy }] of folder) for (const above of policy ? [] : folder.keys()) yield [id, above];
}

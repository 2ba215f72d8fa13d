import { findCaller } from "@bqbm/gcp";
import { StoredBackups } from "@bqbm/repository";
import pMemoize from "p-memoize";
import type { Engine } from "../engine.ts";
import { perRun } from "../per-run.ts";
import { revocationCheck } from "./allowed.ts";
import type { BackupContext } from "./method.ts";
import { rowPolicyFinder } from "./row-policies.ts";
import { SourceLookups } from "./source.ts";

export function backupContext(engine: Engine): BackupContext {
  const labels = { app: engine.settings.applicationName };
  const caller: BackupContext["caller"] = ({ project, location }) =>
    findCaller(engine.cloud.bigquery, { project, location, labels });
  const runs = perRun<StoredBackups>();
  const listings: BackupContext["listings"] = (runId) =>
    runs(runId, "", async () => new StoredBackups(engine.cloud, engine.repository.catalog));
  return {
    ...engine,
    listings,
    sources: new SourceLookups(engine),
    findRowPolicies: rowPolicyFinder(engine),
    revocation: revocationCheck(engine),
    caller: pMemoize(caller, { cacheKey: () => "" }),
  };
}

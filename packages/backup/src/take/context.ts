import { findCaller } from "@bqbm/gcp";
import pMemoize from "p-memoize";
import type { Engine } from "../engine.ts";
import type { BackupContext } from "./method.ts";
import { SourceLookups } from "./source.ts";

export function backupContext(engine: Engine): BackupContext {
  const labels = { app: engine.settings.applicationName };
  const caller: BackupContext["caller"] = ({ project, location }) =>
    findCaller(engine.cloud.bigquery, { project, location, labels });
  return { ...engine, sources: new SourceLookups(engine), caller: pMemoize(caller, { cacheKey: () => "" }) };
}

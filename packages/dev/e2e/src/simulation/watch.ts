import { parseTable, placeUri } from "@bqbm/core";
import { catalogRecords } from "./evidence.ts";
import type { World } from "./world.ts";

const URI_KEYS = { snapshot: "last_bq_snapshot_storage_uri", export: "last_gcs_snapshot_storage_uri" };

/**
 * Looks at the policies bucket after every write by a service, for what must hold at each moment and could be put
 * right again before the end.
 * @returns The violations so far; the set grows.
 */
export function watchWrites(world: World): Set<string> {
  const { emulator, repository, config } = world.deployment;
  const violations = new Set<string>();
  const newest = new Map<string, string>();
  const read = ({ bucket, path }: { bucket: string; path: string }): string | undefined =>
    emulator.storage.findObject(bucket, path)?.data.toString();

  function checkState(table: string): void {
    const text = read(repository.states.location(parseTable(table)));
    // Anything else is the simulation's own damage.
    if (!text?.includes("format_version")) return;
    const state = JSON.parse(text);
    for (const [method, uriKey] of Object.entries(URI_KEYS)) {
      const time: string = state.methods[method]?.lastBackupAt ?? "";
      const before = newest.get(`${table} ${method}`) ?? "";
      if (time < before)
        violations.add(`3: the ${method} time of ${table} went back from ${before} to ${time || "none"}`);
      if (time <= before) continue;
      newest.set(`${table} ${method}`, time);
      if (!catalogRecords(emulator, config.buckets.catalog).some(({ place }) => placeUri(place) === state[uriKey])) {
        violations.add(`3: the state of ${table} names ${state[uriKey]}, which is not in the catalog`);
      }
    }
  }

  function check(): void {
    for (const table of world.tables) checkState(table);
    for (const [table, content] of world.ownerFiles) {
      if (read(repository.policies.location(parseTable(table))) !== content)
        violations.add(`4: the owner's policy of ${table} was changed`);
    }
  }

  emulator.faults.add(({ method }) =>
    /^storage\.objects\.(insert|delete|patch)$/.test(method) ? { after: check } : undefined,
  );
  return violations;
}

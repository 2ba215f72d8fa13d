import assert from "node:assert/strict";
import { DAY_MS, isoTime, lockSpans } from "@bqbm/core";
import { EXPORT_POLICY } from "@bqbm/e2e";
import { asMetadata, COPY_SUMMARY, folderOf, formatDocument, nameEnding, VAULT_ROOTS } from "@bqbm/repository";
import { meterCommand } from "../command.ts";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Scenario } from "../scenario.ts";
import { addExports } from "./upkeep.ts";

const TABLES = { quick: 1000, normal: 10_000, full: 100_000 };
const FIRST_TABLES = 500;
const BUCKET = "locked-copies";
const LOCK_DAYS = 30;

export const vault: Scenario = {
  title: "bqbm vault sync",
  measure: (size) =>
    Rig.use({ policy: EXPORT_POLICY, variables: { vault_bucket: BUCKET }, stages: [] }, async (rig) => {
      const { emulator } = rig;
      const total = TABLES[size];
      const sync = async (copied: number, tables: number): ReturnType<typeof meterCommand> => {
        const metered = await meterCommand(emulator, ["vault", "sync", "--json"]);
        const report = JSON.parse(metered.stdout);
        assert.deepEqual([report.copied, report.extended, report.tables], [copied, 0, tables]);
        return metered;
      };
      await meterCommand(emulator, ["vault", "init", `gs://${BUCKET}`, "--lock-days", String(LOCK_DAYS), "--yes"]);
      await addExports(rig, createEstate(rig, "first", { datasets: FIRST_TABLES / 100, tables: 100 }).tables);
      await sync(FIRST_TABLES, FIRST_TABLES);
      const firstCalls = emulator.calls.count();

      await addExports(rig, createEstate(rig, "rest", { datasets: (total - FIRST_TABLES) / 100, tables: 100 }).tables);
      await addManifests(rig, "rest-0");
      const { seconds, megabytes } = await sync(0, total);
      return [
        { key: "vault_new_calls", label: "Calls for each new export of one file", value: firstCalls / FIRST_TABLES },
        {
          key: "vault_idle_calls",
          label: `With nothing new in ${count(total)} tables: calls per table`,
          value: emulator.calls.count() / total,
          target: { atMost: 0.1 },
        },
        { key: "vault_idle_s", label: "Seconds", value: seconds },
        { key: "vault_idle_mb", label: "Peak memory, MB", value: megabytes },
      ];
    }),
};

/** Writes a locked manifest for each backup of a project. A sync with nothing new looks at no file. */
async function addManifests({ emulator, repository }: Rig, project: string): Promise<void> {
  const retention = {
    mode: "Locked",
    retainUntilTime: isoTime(emulator.clock.now() + lockSpans(LOCK_DAYS).newDays * DAY_MS),
  } as const;
  for await (const backup of repository.catalog.list({ project })) {
    const { source, instant, id } = backup;
    const copy = COPY_SUMMARY.schema.parse({ ...backup, copiedAt: instant, storedBytes: 2, addedBytes: 2 });
    const text = formatDocument(COPY_SUMMARY, copy);
    const name = `${folderOf(VAULT_ROOTS.copies, source)}${Date.parse(instant)}_${id}${nameEnding(text)}`;
    emulator.storage.writeObject(BUCKET, name, text, { metadata: asMetadata(text), retention });
  }
}

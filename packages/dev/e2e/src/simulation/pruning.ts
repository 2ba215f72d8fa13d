import {
  type BackupRecord,
  countedFiles,
  DAY_MS,
  fileSetsOf,
  formatName,
  parseGcsUri,
  parseTable,
  placeName,
  runTimeOf,
} from "@bqbm/core";
import type { Call, Fault } from "@bqbm/emulator";
import { Cloud } from "@bqbm/gcp";
import { holdBackup, planHold, planPrune, planRelease, releaseBackup, runPrune } from "@bqbm/recovery";
import { Repository, type RepositoryContext } from "@bqbm/repository";
import { EXPORT_BUCKET, HOST, SNAPSHOTS } from "../estate.ts";
import type { Dice } from "./dice.ts";
import { catalogRecords } from "./evidence.ts";
import type { World } from "./world.ts";

const STRANGER = `${SNAPSHOTS}.not_a_backup`;
const MISHAPS: Fault[] = [{ fail: { status: 503, reason: "backendError" } }, { loseReply: true }, { delayMs: 100 }];

/** An operator who prunes, holds and releases beside the backups, and the checks of guarantee 6 on each of their steps. */
export class Operator {
  readonly violations = new Set<string>();
  /** Each record that pruning has begun to delete, by id. */
  readonly pruned = new Map<string, BackupRecord>();
  private readonly planned = new Set<string>();
  private readonly held = new Set<string>();
  private readonly strays: string[] = [];
  private commands = 0;

  constructor(private readonly world: World) {
    world.deployment.emulator.bigquery.createTable(STRANGER, { schema: { fields: [{ name: "id", type: "INTEGER" }] } });
  }

  /** Two prunes and a hold or a release, all at once. Each meets faults, and may be killed. */
  async work(dice: Dice): Promise<void> {
    const table = parseTable(dice.pick("table", this.world.tables));
    const { emulator, repository } = this.world.deployment;
    const backups = await repository.catalog.backupsOf(table);
    for (const { place } of backups.slice(0, 2)) {
      if (place.method !== "export") continue;
      const { path } = parseGcsUri(place.folder.replace(/[^/]+\/$/, "notes.txt"));
      this.world.unthrottled(() => emulator.storage.writeObject(EXPORT_BUCKET, path, "Not a part of the backup."));
      this.strays.push(path);
    }
    const hold = async (context: RepositoryContext): Promise<void> => {
      for (const target of await planHold(context, table, [dice.pick("backup", backups)?.id])) {
        await holdBackup(context, target);
        this.held.add(target.backup.id);
      }
    };
    const release = async (context: RepositoryContext): Promise<void> => {
      for (const target of await planRelease(context, table)) {
        this.held.delete(target.backup.id);
        await releaseBackup(context, target);
      }
    };
    const commands = [this.prune, this.prune, dice.chance("holds", 0.7) ? hold : release];
    // A command may fail; what it leaves behind is what counts.
    await Promise.allSettled(commands.map((command) => this.run(command, dice)));
  }

  /** One undisturbed prune, after which nothing may be left half deleted. */
  async finish(): Promise<void> {
    await this.run(this.prune);
    for (const { place, lost } of this.records()) if (lost) this.violations.add(`6: ${placeName(place)} is left lost`);
    for (const { place } of this.pruned.values()) {
      if (place.method === "snapshot" && this.world.exists(placeName(place)))
        this.violations.add(`6: ${placeName(place)} has outlived its record`);
    }
  }

  private readonly prune = async (context: RepositoryContext): Promise<void> => {
    const plan = await planPrune(context);
    for (const { id, action } of plan.tables.flatMap(({ backups }) => backups))
      if (action === "delete") this.planned.add(id);
    await runPrune(context, plan);
  };

  private async run(command: (context: RepositoryContext) => Promise<void>, dice?: Dice): Promise<void> {
    const { emulator, config, now, timing } = this.world.deployment;
    const caller = `operator#${++this.commands}`;
    const cloud = new Cloud({ project: HOST, caller, emulator: emulator.address, timing });
    let isKilled = false;
    const faultOf = ({ method }: Call): Fault | undefined => {
      const isWrite = /\.(insert|delete|patch)$/.test(method);
      isKilled ||= isWrite && dice?.chance(`${caller} is killed`, 0.04) === true;
      if (isKilled) return { fail: { status: 403, reason: "accessDenied" } };
      const mishap = dice?.chance(`${caller} ${method}`, 0.08) ? dice.pick("mishap", MISHAPS) : undefined;
      return isWrite ? { ...mishap, after: () => this.check() } : mishap;
    };
    const stop = emulator.faults.add((call) => (call.caller === caller ? faultOf(call) : undefined));
    try {
      await command({ cloud, settings: config, now, repository: new Repository(cloud, config, now) });
    } finally {
      stop();
      await cloud.close();
      this.check();
    }
  }

  private records(): BackupRecord[] {
    const { emulator, config } = this.world.deployment;
    return catalogRecords(emulator, config.buckets.catalog);
  }

  private check(): void {
    const records = this.records();
    for (const record of records) if (record.lost?.isPruned) this.pruned.set(record.id, record);
    for (const violation of this.surprises(records.filter(({ lost }) => !lost))) this.violations.add(`6: ${violation}`);
  }

  private *surprises(kept: BackupRecord[]): Generator<string> {
    const { emulator, config, now } = this.world.deployment;
    const isStored = (uri: string): boolean => !!emulator.storage.findObject(EXPORT_BUCKET, parseGcsUri(uri).path);
    for (const record of kept) {
      const name = placeName(record.place);
      const isWhole =
        record.place.method === "snapshot"
          ? this.world.exists(name)
          : fileSetsOf(record).flatMap(countedFiles).every(isStored);
      if (!isWhole) yield `the catalog claims ${name}, which is not whole`;
    }
    for (const { id, source, place, runId, unchangedUntil } of this.pruned.values()) {
      const name = placeName(place);
      const isSucceeded = kept.some(
        (other) =>
          formatName(other.source) === formatName(source) && other.place.method === place.method && other.runId > runId,
      );
      if (!isSucceeded) yield `${name} was pruned, with no later backup left`;
      if (!this.planned.has(id)) yield `${name} was pruned, but in no plan`;
      if (this.held.has(id)) yield `${name} was pruned while on hold`;
      if (now() - runTimeOf(unchangedUntil?.runId ?? runId) < config.retentionGraceDays * DAY_MS)
        yield `${name} was pruned young`;
    }
    if (!this.world.exists(STRANGER) || !this.strays.every((path) => emulator.storage.findObject(EXPORT_BUCKET, path)))
      yield "something that is not in the catalog was deleted";
  }
}

import { randomUUID } from "node:crypto";
import { type BackupSummary, datasetName, digest, familyOf, formatName } from "@bqbm/core";

const DEFAULT_TABLES = 5;
/** A drill pays for reading each table two or three times. */
const DEFAULT_MAX_GIB = 10;
/** So many tables beyond the sample are held before those that can no longer be drawn are let go. */
const SLACK = 1000;

interface Candidate {
  backups: BackupSummary[];
  dataset: string;
  family: string;
  /** Its place in the draw. */
  lot: string;
}

/**
 * Draws tables for a drill: one from each dataset before a second from any, and one from each family before a second
 * from any. Within a dataset, tables with rows come before empty ones.
 */
export class DrillSample {
  tooLarge = 0;
  private candidates: Candidate[] = [];
  private readonly seed = randomUUID();
  private readonly tables: number;
  private readonly maxGib: number;

  constructor({ tables = DEFAULT_TABLES, maxGib = DEFAULT_MAX_GIB }: { tables?: number; maxGib?: number } = {}) {
    this.tables = tables;
    this.maxGib = maxGib;
  }

  /** For each table drawn, its newest backup by each method. */
  get chosen(): BackupSummary[][] {
    return this.drawn().map(({ backups }) => backups);
  }

  /** @param offered One table's whole backups, oldest first. */
  readonly offer = (offered: BackupSummary[]): void => {
    const backups = newestByMethod(offered);
    const source = backups[0]?.source;
    if (!source) return;
    if (backups.some(({ bytes }) => Number(bytes) > this.maxGib * 2 ** 30)) {
      this.tooLarge++;
      return;
    }
    const dataset = datasetName(source);
    const family = `${dataset}.${familyOf(source.table)}`;
    const lotOf = (name: string): string => digest([this.seed, name], 12);
    const isEmpty = backups.every(({ rows }) => rows === "0");
    const lot = [lotOf(dataset), Number(isEmpty), lotOf(family), lotOf(formatName(source))].join();
    if (this.candidates.push({ backups, dataset, family, lot }) > 2 * this.tables + SLACK)
      this.candidates = this.drawn();
  };

  private drawn(): Candidate[] {
    const taken = new Map<string, number>();
    const turnIn = (group: string): number => taken.set(group, (taken.get(group) ?? 0) + 1).get(group) ?? 0;
    return this.candidates
      .toSorted((a, b) => (a.lot < b.lot ? -1 : 1))
      .map((candidate) => {
        const inFamily = turnIn(candidate.family);
        return { candidate, inFamily, inDataset: turnIn(`${inFamily} ${candidate.dataset}`) };
      })
      .sort((a, b) => a.inFamily - b.inFamily || a.inDataset - b.inDataset)
      .slice(0, this.tables)
      .map(({ candidate }) => candidate);
  }
}

/** @param backups One table's, oldest first. */
export const newestByMethod = (backups: BackupSummary[]): BackupSummary[] => [
  ...new Map(backups.map((backup) => [backup.place.method, backup])).values(),
];

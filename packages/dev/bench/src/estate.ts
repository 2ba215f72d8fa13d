import assert from "node:assert/strict";
import type { TableRef } from "@bqbm/core";
import { createTables, type TriggerOptions } from "@bqbm/e2e";
import { ESTATE_FOLDER, type Rig, type Run } from "./rig.ts";

export interface Shape {
  projects?: number;
  /** In each project. */
  datasets?: number;
  /** In each dataset. */
  tables: number;
}

export interface Estate {
  tables: TableRef[];
  trigger: TriggerOptions;
}

const names = (prefix: string, length: number): string[] => Array.from({ length }, (_, index) => prefix + index);

/** Creates empty tables in projects named `<name>-0` and so on, in the folder that the rig's scheduler covers. */
export function createEstate({ emulator }: Rig, name: string, { projects = 1, datasets = 1, tables }: Shape): Estate {
  const projectIds = names(`${name}-`, projects);
  const tableIds = names("customer_orders_", tables);
  const refs = projectIds.flatMap((project) =>
    names("sales", datasets).flatMap((dataset) => tableIds.map((table) => ({ project, dataset, table }))),
  );
  createTables(emulator, refs);
  for (const project of projectIds) emulator.resourceManager.placeProject(project, `folders/${ESTATE_FOLDER}`);
  return { tables: refs, trigger: { scope: { folderIncludeList: [ESTATE_FOLDER] } } };
}

/** Checks that a run came to a decision on each table, and found none due. */
export function expectIdle({ log }: Run, tables: number): void {
  assert.deepEqual({ notDue: log.notDue.size, due: log.due.size }, { notDue: tables, due: 0 });
}

/** The examination for losses that a day's first heartbeat makes, without its decisions. */
export async function examineEstate(rig: Rig, trigger: TriggerOptions): Promise<void> {
  const held = rig.subscription("configurator");
  held.pause();
  await rig.run(trigger);
  held.take();
  held.resume();
}

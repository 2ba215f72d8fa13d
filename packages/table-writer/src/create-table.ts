import { asStored, isPermanent, type TableDefinition } from "@bqbm/core";
import { type JobConfiguration, JobFailed, type JobResource } from "@bqbm/gcp";
import { finishTable } from "./finish-table.ts";
import type { TableWork } from "./table-work.ts";
import { unsettled, type Written, written } from "./write.ts";

/** The job that makes a target without a scratch table. */
export const CREATE = "create";

export interface TableCreation {
  /** Makes the target with its rows and guards, under WRITE_EMPTY. */
  job: JobConfiguration;
  definition: TableDefinition;
  /** How many rows the job wrote. @throws Refusal when those are not all. */
  rowsOf(job: JobResource): string;
}

/**
 * Makes a table that does not exist with one job. With nothing to replace, there is nothing to stage or save.
 * @throws Unsettled. After any other error there is no table.
 */
export async function createTable(work: TableWork, { job, definition, rowsOf }: TableCreation): Promise<Written> {
  const { target } = work.options;
  work.commit();
  let isOpen = true;
  try {
    const done = await work.run(CREATE, job).catch(async (error: unknown) => {
      isOpen = !(error instanceof JobFailed || (isPermanent(error) && !(await work.hasStarted(CREATE))));
      throw error;
    });
    let rows: string;
    try {
      rows = rowsOf(done);
    } catch (error) {
      // A table with rows missing must not pass for the restored one. But one that others have written to stays.
      const table = await work.tables.findTable(target);
      isOpen = Number(table?.lastModifiedTime) > Number(done.statistics?.endTime) || Boolean(table?.streamingBuffer);
      if (!isOpen) await work.edits.drop(target);
      throw error;
    }
    await finishTable(
      work,
      { ...definition, schema: { fields: asStored(definition.schema.fields) } },
      rows,
      done,
      undefined,
    );
    return written(work, rows);
  } catch (error) {
    throw isOpen ? unsettled(work, error) : error;
  }
}

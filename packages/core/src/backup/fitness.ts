import { allColumns, isRecordColumn, type RowPolicy, type TableDefinition } from "../definition.ts";
import { Refusal } from "../errors.ts";
import { formatName, quoteTable, shellWord, type TableRef } from "../names.ts";
import type { ExportFormat } from "../policy/policy.ts";

/**
 * @param forInit The table, if `bqbm init` can take it off exports.
 * @throws Refusal when the format cannot hold one of the table's columns.
 */
export function checkFormatFits(format: ExportFormat, { schema }: TableDefinition, forInit?: TableRef): void {
  const nested = schema.fields.find((column) => isRecordColumn(column) || column.mode === "REPEATED");
  if (format.startsWith("CSV") && nested) {
    throw new Refusal(
      "nestedColumn",
      `gcs_snapshot_format is ${format}, but column "${nested.name}" is nested or repeated. Use AVRO, PARQUET or JSON.`,
    );
  }
  // Google documents this only of RANGE, so INTERVAL is left to the job unless init, which assumes it, has the cure.
  const types = forInit ? ["RANGE", "INTERVAL"] : ["RANGE"];
  const unfit = allColumns(schema.fields).find(({ column }) => types.includes(column.type));
  if (format.startsWith("AVRO") && unfit) {
    throw new Refusal(
      "rangeColumn",
      `gcs_snapshot_format is ${format}, but BigQuery cannot export ${unfit.column.type} column "${unfit.path}" to Avro. ` +
        `Use the BigQuery Snapshot method${forInit ? `. This sets it: bqbm init ${shellWord(formatName(forInit))}` : "."}`,
    );
  }
}

/** An IAM member's e-mail address, or else its whole identifier. */
export const accountOf = (member: string): string => member.replace(/^(serviceAccount|user):/, "");

/** When row access policies hide rows from an IAM member: a refusal with the narrowest grant that cures it. */
export function hiddenRowsRefusal(table: TableRef, policies: RowPolicy[], member: string): Refusal | undefined {
  const account = accountOf(member);
  const showsAll = ({ filter, grantees }: RowPolicy): boolean =>
    /^[\s(]*true[\s)]*$/i.test(filter) &&
    grantees.some((grantee) => [member, "allAuthenticatedUsers", "allUsers"].includes(grantee));
  if (policies.length === 0 || policies.some(showsAll)) return undefined;
  const name = `bqbm_${account.replace(/@.*/, "").replace(/\W/g, "_")}`;
  return new Refusal(
    "rowAccessPolicy",
    `Row access policies hide rows from ${account}, so a backup would be incomplete. Run: ` +
      `CREATE ROW ACCESS POLICY ${name} ON ${quoteTable(table)} GRANT TO (${JSON.stringify(member)}) FILTER USING (TRUE); ` +
      "the account also needs bigquery.rowAccessPolicies.overrideTimeTravelRestrictions on the table.",
  );
}

export const isSameLocation = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Cloud Storage's locations that span several regions, with the regions in each. */
const WIDE_LOCATIONS: Record<string, RegExp> = {
  us: /^(us-|nam4$)/,
  eu: /^(europe-(?!west2$|west6$)|eur4$)/,
  asia: /^asia/,
  nam4: /^us-(central1|east1)$/,
  eur4: /^europe-(north1|west4)$/,
  eur5: /^europe-west[12]$/,
  eur7: /^europe-west[23]$/,
  eur8: /^europe-west[36]$/,
  asia1: /^asia-northeast[12]$/,
};

/** True when one location is, or lies within, the other. */
export function bucketSuitsDataset(bucketLocation: string, datasetLocation: string): boolean {
  const [bucket, dataset] = [bucketLocation.toLowerCase(), datasetLocation.toLowerCase()];
  return bucket === dataset || !!WIDE_LOCATIONS[bucket]?.test(dataset) || !!WIDE_LOCATIONS[dataset]?.test(bucket);
}

// From a policy's flat form to a Policy.
import { withoutUndefined } from "../collections.ts";
import { didYouMean, type Findings, readBoolean } from "../input/problems.ts";
import { DEFAULT_UNCHANGED_MAX_AGE_DAYS, FIELDS, METHOD_NAMES, STATE_KEYS } from "./fields.ts";
import { type ConfigSource, exportFormatParts, type Policy } from "./policy.ts";

type FieldName = keyof typeof FIELDS;
type ValueOf<Name extends FieldName> = ReturnType<(typeof FIELDS)[Name]["kind"]["read"]>;

const fieldName = (key: string): string =>
  key
    .trim()
    .toLowerCase()
    .replace(/^retention_(?=(last|daily|weekly|monthly|yearly)$)/, "retention_keep_");

/** A policy's fields as they are written, under their proper names. */
export type GivenFields = Record<string, unknown>;

/** The optional fields that `false` cannot switch off. In an inheriting policy, the word none does. */
export const canBeNone = (name: string): boolean =>
  /^retention_|^backup_(operation_project|unchanged_max_age_days)$/.test(name);
export const isSwitchedOff = (name: string, value: unknown): boolean =>
  canBeNone(name) && typeof value === "string" && value.trim().toLowerCase() === "none";

class FieldReader {
  readonly inherits: boolean;
  private readonly given = new Map<string, unknown>();

  constructor(
    record: Record<string, unknown>,
    private readonly findings: Findings,
  ) {
    const unknown: [key: string, name: string][] = [];
    for (const [key, value] of Object.entries(record)) {
      const name = fieldName(key);
      if (name === "$schema" || STATE_KEYS.has(name)) continue;
      if (name !== "inherit" && !Object.hasOwn(FIELDS, name)) {
        unknown.push([key, name]);
      } else if (value == null || value === "") {
        // An empty value is a field left out.
      } else if (this.given.has(name) && this.given.get(name) !== value) {
        findings.at(name).refuse("is given twice with different values. Keep one.");
      } else {
        this.given.set(name, value);
      }
    }
    const inherit = this.given.get("inherit") ?? false;
    // After a bad value, asking for every field would only hide the one problem.
    this.inherits = findings.at("inherit").attempt(() => readBoolean(inherit)) ?? true;
    this.given.delete("inherit");
    const hasRule = this.inherits || [...this.given.keys()].some((name) => name.startsWith("retention"));
    for (const [key, name] of unknown) {
      const hint = didYouMean(name, [...Object.keys(FIELDS), "inherit"]);
      // The rest of the rule would delete what this part was meant to keep.
      if (hasRule && /^ret|keep/.test(name)) findings.at(key).refuse(`is not a retention field. ${hint}`);
      else findings.at(key).warn(`is not a policy field, and is ignored. ${hint}`);
    }
  }

  optional<Name extends FieldName>(name: Name): ValueOf<Name> | undefined {
    if (!this.given.has(name)) return undefined;
    const findings = this.findings.at(name);
    return findings.attempt(() => FIELDS[name].kind.read(this.given.get(name), findings) as ValueOf<Name>);
  }

  /** The fields that a narrower policy can inherit. */
  fields(): GivenFields {
    return Object.fromEntries([...this.given].filter(([name]) => name !== "config_source"));
  }

  refuse(name: FieldName, message: string): void {
    this.findings.at(name).refuse(message);
  }

  /** @param neededBy What makes the field required, if it is not always. */
  required<Name extends FieldName>(name: Name, neededBy?: string): ValueOf<Name> | undefined {
    if (this.given.has(name)) return this.optional(name);
    const why = neededBy ? `, and ${neededBy} needs it` : "";
    return this.findings.at(name).refuse(`is missing${why}. Add it, such as "${name}": "${FIELDS[name].example}".`);
  }

  /**
   * A field that only some methods or formats use. While that choice is itself at fault (undefined), a given value
   * is still checked, so that one round of fixes is enough.
   */
  dependent<Name extends FieldName>(name: Name, choice: string | undefined, used: boolean): ValueOf<Name> | undefined {
    if (choice === undefined) return this.optional(name);
    return used ? this.required(name, choice) : undefined;
  }
}

export interface WrittenPolicy {
  /** Absent if it inherits. */
  policy?: Policy;
  given: GivenFields;
  source: ConfigSource;
}

/** Reads the flat form. Undefined if it added any problem to `findings`. */
export function readPolicy(value: unknown, findings: Findings): WrittenPolicy | undefined {
  const known = findings.problems.length;
  const record = findings.record(value, 'a policy\'s fields in braces: {"backup_cron": "0 0 2 * * *", ...}');
  if (!record) return undefined;
  const reader = new FieldReader(record, findings);
  const source = reader.optional("config_source") ?? "MANUAL";
  const given = reader.fields();
  const policy = reader.inherits ? undefined : assemble(reader);
  if (reader.inherits) {
    for (const [name, field] of Object.entries(given))
      if (!isSwitchedOff(name, field)) reader.optional(name as FieldName);
  }
  return findings.problems.length === known ? { policy, given, source } : undefined;
}

/** As `readPolicy`, where there is no broader policy. */
export function readWholePolicy(value: unknown, findings: Findings): Required<WrittenPolicy> | undefined {
  const read = readPolicy(value, findings);
  if (read?.policy) return { ...read, policy: read.policy };
  return (
    read && findings.at("inherit").refuse("is true, but there is no broader policy. Remove it, and give every field.")
  );
}

function assemble(reader: FieldReader): Policy | undefined {
  const cron = reader.required("backup_cron");
  const method = reader.required("backup_method");
  const offsetDays = reader.required("backup_time_travel_offset_days");
  const storageProject = reader.required("backup_storage_project");
  const operationProject = reader.optional("backup_operation_project");
  const snapshot = method === METHOD_NAMES.GCS_SNAPSHOT ? undefined : assembleSnapshot(reader, method);
  const exported = method === METHOD_NAMES.BIGQUERY_SNAPSHOT ? undefined : assembleExport(reader, method);
  const savings = assembleSavings(reader, method, offsetDays);
  const retention = assembleRetention(reader);
  const optsOutOfVault = reader.optional("vault_opt_out") || undefined;
  if (!cron || offsetDays === undefined || !storageProject) return undefined;
  return withoutUndefined({
    cron,
    offsetDays,
    storageProject,
    operationProject,
    snapshot,
    export: exported,
    ...savings,
    optsOutOfVault,
    retention,
  });
}

function assembleSavings(
  reader: FieldReader,
  method: string | undefined,
  offsetDays: number | undefined,
): Pick<Policy, "onlyIfChanged" | "incremental"> {
  const maxAgeDays = reader.optional("backup_unchanged_max_age_days") ?? DEFAULT_UNCHANGED_MAX_AGE_DAYS;
  const incremental = reader.optional("gcs_incremental") && method !== METHOD_NAMES.BIGQUERY_SNAPSHOT;
  if (incremental && offsetDays) {
    reader.refuse(
      "gcs_incremental",
      "cannot export partitions from the past. Set backup_time_travel_offset_days to 0, or this field to false.",
    );
  }
  return {
    onlyIfChanged: reader.optional("backup_only_if_changed") ? { maxAgeDays } : undefined,
    incremental: incremental || undefined,
  };
}

function assembleRetention(reader: FieldReader): Policy["retention"] {
  const retention = withoutUndefined({
    last: reader.optional("retention_keep_last"),
    daily: reader.optional("retention_keep_daily"),
    weekly: reader.optional("retention_keep_weekly"),
    monthly: reader.optional("retention_keep_monthly"),
    yearly: reader.optional("retention_keep_yearly"),
    maxAgeDays: reader.optional("retention_max_age_days"),
    deletedSourceDays: reader.optional("retention_deleted_source_days"),
  });
  return Object.keys(retention).length > 0 ? retention : undefined;
}

function assembleSnapshot(reader: FieldReader, method: string | undefined): Policy["snapshot"] {
  const choice = method && `the method ${method}`;
  const dataset = reader.dependent("bq_snapshot_storage_dataset", choice, true);
  const expirationDays = reader.dependent("bq_snapshot_expiration_days", choice, true);
  return dataset && expirationDays ? { dataset, expirationDays } : undefined;
}

function assembleExport(reader: FieldReader, method: string | undefined): Policy["export"] {
  const methodChoice = method && `the method ${method}`;
  const location = reader.dependent("gcs_snapshot_storage_location", methodChoice, true);
  const format = reader.dependent("gcs_snapshot_format", methodChoice, true);
  const choice = format && `the format ${format}`;
  const family = format && exportFormatParts(format).destinationFormat;
  const options = {
    csvDelimiter: reader.dependent("gcs_csv_delimiter", choice, family === "CSV"),
    csvHeader: reader.dependent("gcs_csv_export_header", choice, family === "CSV"),
    avroLogicalTypes: reader.dependent("gcs_avro_use_logical_types", choice, family === "AVRO"),
  };
  return location && format ? withoutUndefined({ location, format, ...options }) : undefined;
}

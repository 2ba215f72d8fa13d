// BigQuery's documented limits on one table or dataset, which count by name. They hold where `settings.hasQuotas`.
import { DAY_MS } from "../host/clock.ts";
import type { ApiError } from "../host/errors.ts";
import type { Call } from "../host/gate.ts";
import type { TableRef } from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import type { Job } from "./jobs/jobs.ts";
import { splitDestination } from "./sources.ts";
import type { Warehouse } from "./warehouse.ts";

interface Limit {
  max: number;
  windowMs: number;
  what: string;
}

const perTenSeconds = (max: number, what: string): Limit => ({ max, windowMs: 10_000, what });
const perDay = (max: number, what: string): Limit => ({ max, windowMs: DAY_MS, what });

const TABLE_UPDATES = perTenSeconds(5, "table update operations for this table");
const PARTITIONED_UPDATES = perTenSeconds(50, "partitioned table update operations for this table");
const DATASET_UPDATES = perTenSeconds(5, "dataset metadata update operations for this dataset");
const POLICY_STATEMENTS = perTenSeconds(5, "row access policy statements for this table");
const LOADS = perDay(1500, "load jobs per table");
const TABLE_WRITES = perDay(1500, "imports or query appends per table");
const SNAPSHOTS = perDay(50, "snapshot jobs per table");

const CALL_LIMITS: Record<string, Limit> = {
  "bigquery.tables.patch": TABLE_UPDATES,
  "bigquery.datasets.patch": DATASET_UPDATES,
  "bigquery.rowAccessPolicies.insert": POLICY_STATEMENTS,
  "bigquery.rowAccessPolicies.delete": POLICY_STATEMENTS,
};

const nameOf = ({ projectId, datasetId, tableId }: TableRef): string =>
  `${projectId}.${datasetId}.${tableId.replace(/[$@].*/, "")}`;

export class Quotas {
  /** By limit and name: when it was used within its window. */
  readonly #uses = new Map<string, number[]>();

  constructor(private readonly warehouse: Warehouse) {}

  admitCall({ method, resource }: Call): void {
    const limit = CALL_LIMITS[method];
    const refusal = limit && this.#use(limit, resource);
    if (refusal) throw refusal;
  }

  /** A job over a limit is accepted, and fails. */
  refusalOf({ kind, configuration }: Job): ApiError | undefined {
    const settings = configuration[kind] as {
      destinationTable?: TableRef;
      sourceTable?: TableRef;
      operationType?: string;
    };
    const { destinationTable: destination, sourceTable: source, operationType } = settings;
    if (!destination || !this.warehouse.settings.hasQuotas) return undefined;
    if (operationType === "SNAPSHOT") return source && this.#use(SNAPSHOTS, nameOf(source));
    const definition = this.warehouse.tables.find(splitDestination(destination).ref)?.definition;
    const isPartitioned = definition?.timePartitioning ?? definition?.rangePartitioning;
    const limits = [
      ...(kind === "load" ? [LOADS] : []),
      ...(isPartitioned ? [PARTITIONED_UPDATES] : [TABLE_WRITES, TABLE_UPDATES]),
    ];
    return limits.map((limit) => this.#use(limit, nameOf(destination))).find(Boolean);
  }

  #use({ max, windowMs, what }: Limit, name: string): ApiError | undefined {
    if (!this.warehouse.settings.hasQuotas) return undefined;
    const [key, now] = [`${what} ${name}`, this.warehouse.now()];
    const recent = (this.#uses.get(key) ?? []).filter((at) => at > now - windowMs);
    if (recent.length < max) return void this.#uses.set(key, [...recent, now]);
    return windowMs === DAY_MS
      ? bigQueryError("quotaExceeded", `Quota exceeded: Your table exceeded quota for ${what} (${name}).`)
      : bigQueryError("rateLimitExceeded", `Exceeded rate limits: too many ${what} (${name}).`);
  }
}

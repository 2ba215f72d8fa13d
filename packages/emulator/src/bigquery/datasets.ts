import { z } from "zod";
import { HOUR_MS } from "../host/clock.ts";
import { type SortedMap, sortedMap } from "../host/paging.ts";
import { validate } from "../host/validate.ts";
import { authorizedIn } from "./access.ts";
import { encryptionSchema, labelsSchema } from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import type { Routine } from "./routines.ts";
import type { TableState } from "./tables.ts";
import { int64Text } from "./values/schema.ts";

const lifetime = int64Text.refine((ms) => Number(ms) >= HOUR_MS, "The minimum is one hour").optional();

const propertiesSchema = z.object({
  location: z.string().transform(canonicalLocation).default("US"),
  type: z.enum(["DEFAULT", "PUBLIC", "LINKED", "EXTERNAL", "BIGLAKE_ICEBERG", "BIGLAKE_HIVE"]).default("DEFAULT"),
  maxTimeTravelHours: int64Text
    .refine((hours) => ["48", "72", "96", "120", "144", "168"].includes(hours), "Use a multiple of 24 from 48 to 168")
    .default("168"),
  defaultTableExpirationMs: lifetime,
  defaultPartitionExpirationMs: int64Text.optional(),
  access: z.array(z.record(z.string(), z.unknown())).default([
    { role: "WRITER", specialGroup: "projectWriters" },
    { role: "OWNER", specialGroup: "projectOwners" },
    { role: "READER", specialGroup: "projectReaders" },
  ]),
  friendlyName: z.string().optional(),
  description: z.string().optional(),
  labels: labelsSchema.optional(),
  defaultEncryptionConfiguration: encryptionSchema,
  defaultCollation: z.string().optional(),
  defaultRoundingMode: z.enum(["ROUND_HALF_AWAY_FROM_ZERO", "ROUND_HALF_EVEN"]).optional(),
  isCaseInsensitive: z.boolean().optional(),
  resourceTags: z.record(z.string(), z.string()).optional(),
  storageBillingModel: z.enum(["LOGICAL", "PHYSICAL"]).optional(),
});

/** The writable part of the REST Dataset resource, and `type`, which Google derives. */
export type DatasetInput = z.input<typeof propertiesSchema>;

export interface DatasetRef {
  projectId: string;
  datasetId: string;
}

export interface Dataset extends DatasetRef {
  createdAt: number;
  modifiedAt: number;
  deletedAt?: number;
  undeletedAt?: number;
  properties: z.output<typeof propertiesSchema>;
  /** Each table's states, oldest first. A dropped table stays, for time travel. */
  tables: SortedMap<TableState[]>;
  routines: Map<string, Routine>;
  /** Only listed: none can be trained or used. */
  models: Map<string, { modelType: string; creationTime: string }>;
}

type SavedDataset = Omit<Dataset, "tables"> & { tables: [string, TableState[]][] };

export function canonicalLocation(location: string): string {
  return /^(us|eu)$/i.test(location) ? location.toUpperCase() : location.toLowerCase();
}

export function datasetName({ projectId, datasetId }: DatasetRef): string {
  return `${projectId}:${datasetId}`;
}

export function timeTravelMs(dataset: Dataset): number {
  return Number(dataset.properties.maxTimeTravelHours) * HOUR_MS;
}

function emptyContents(): Pick<Dataset, "tables" | "routines" | "models"> {
  return { tables: sortedMap(), routines: new Map(), models: new Map() };
}

export class Datasets {
  /** By project, then by id. A deleted dataset stays until its name is used again. */
  private readonly byProject = new Map<string, SortedMap<Dataset>>();

  constructor(
    private readonly now: () => number,
    readonly changed: () => void,
  ) {}

  save(): SavedDataset[] {
    const all = [...this.byProject.values()].flatMap((datasets) => datasets.valuesArray());
    return all.map((dataset) => ({ ...dataset, tables: dataset.tables.toArray() }));
  }

  load(saved: SavedDataset[]): void {
    for (const dataset of saved) {
      this.store({ ...emptyContents(), ...dataset, tables: sortedMap() }).tables.setPairs(dataset.tables);
    }
  }

  find(ref: DatasetRef): Dataset | undefined {
    const dataset = this.byProject.get(ref.projectId)?.get(ref.datasetId);
    return dataset?.deletedAt === undefined ? dataset : undefined;
  }

  get(ref: DatasetRef): Dataset {
    const dataset = this.find(ref);
    if (!dataset) throw bigQueryError("notFound", `Not found: Dataset ${datasetName(ref)}`);
    return dataset;
  }

  /** In order of id, starting at `from`. */
  *list(projectId: string, from?: string): Generator<Dataset> {
    for (const dataset of this.byProject.get(projectId)?.values(from) ?? []) {
      if (dataset.deletedAt === undefined) yield dataset;
    }
  }

  create(ref: DatasetRef, input: unknown): Dataset {
    const { projectId, datasetId } = ref;
    if (!/^\w{1,1024}$/.test(datasetId)) {
      throw bigQueryError(
        "invalid",
        `Invalid dataset ID "${datasetId}". Use up to 1024 letters, digits and underscores.`,
      );
    }
    this.requireAbsent(ref);
    const now = this.now();
    const properties = validate(propertiesSchema, input);
    return this.store({ projectId, datasetId, createdAt: now, modifiedAt: now, properties, ...emptyContents() });
  }

  update(ref: DatasetRef, input: unknown): Dataset {
    const dataset = this.get(ref);
    const properties = validate(propertiesSchema, input);
    if (properties.location !== dataset.properties.location)
      throw bigQueryError("invalid", "Cannot change the location of a dataset.");
    return this.store({ ...dataset, properties, modifiedAt: this.now() });
  }

  delete(ref: DatasetRef): void {
    this.store({ ...this.get(ref), deletedAt: this.now() });
    this.revokeAuthorizations({ projectId: ref.projectId, datasetId: ref.datasetId });
  }

  /** Takes a view or routine, or a dataset and all that is in it, off every access list. */
  revokeAuthorizations(ref: DatasetRef & { tableId?: string; routineId?: string }): void {
    const keys = (["projectId", "datasetId", "tableId", "routineId"] as const).filter((key) => ref[key]);
    for (const dataset of [...this.byProject.values()].flatMap((datasets) => datasets.valuesArray())) {
      const { properties } = dataset;
      const access = properties.access.filter((entry) => keys.some((key) => authorizedIn(entry)?.[key] !== ref[key]));
      if (access.length < properties.access.length) this.store({ ...dataset, properties: { ...properties, access } });
    }
  }

  undelete(ref: DatasetRef): Dataset {
    this.requireAbsent(ref);
    const dataset = this.byProject.get(ref.projectId)?.get(ref.datasetId);
    if (!dataset?.deletedAt || dataset.deletedAt + timeTravelMs(dataset) < this.now()) {
      throw bigQueryError("notFound", `Not found: Dataset ${datasetName(ref)}`);
    }
    const access = dataset.properties.access.filter((entry) => !authorizedIn(entry));
    const properties = { ...dataset.properties, access, resourceTags: undefined };
    return this.store({ ...dataset, properties, deletedAt: undefined, undeletedAt: this.now() });
  }

  private store(dataset: Dataset): Dataset {
    const datasets = this.byProject.get(dataset.projectId) ?? sortedMap<Dataset>();
    datasets.set(dataset.datasetId, dataset);
    this.byProject.set(dataset.projectId, datasets);
    this.changed();
    return dataset;
  }

  private requireAbsent(ref: DatasetRef): void {
    if (this.find(ref)) throw bigQueryError("duplicate", `Already Exists: Dataset ${datasetName(ref)}`);
  }
}

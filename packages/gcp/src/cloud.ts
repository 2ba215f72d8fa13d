import { type Config, configLocation, formatGcsUri, formatProblems, InputError, parseConfigFile } from "@bqbm/core";
import { JobsApi } from "./bigquery/jobs.ts";
import { BigQueryRest } from "./bigquery/rest.ts";
import { TablesApi } from "./bigquery/tables.ts";
import { Connection, type ConnectionOptions } from "./connection.ts";
import { Publisher } from "./publisher.ts";
import { ObjectVersions } from "./storage/object-versions.ts";
import { StorageApi } from "./storage/storage.ts";

/** The APIs that every part uses. The others are built on `connection`, so that only their users bundle them. */
export class Cloud {
  readonly connection: Connection;
  readonly bigquery: BigQueryRest;
  readonly tables: TablesApi;
  readonly jobs: JobsApi;
  readonly storage: StorageApi;
  readonly versions: ObjectVersions;
  readonly publisher: Publisher;

  /** @param Rest `PacedBigQueryRest`, for work on many tables at once. */
  constructor(options: ConnectionOptions | Connection, Rest: typeof BigQueryRest = BigQueryRest) {
    this.connection = options instanceof Connection ? options : new Connection(options);
    this.bigquery = new Rest(this.connection);
    this.tables = new TablesApi(this.bigquery);
    this.jobs = new JobsApi(this.bigquery);
    this.storage = new StorageApi(this.connection);
    this.versions = new ObjectVersions(this.storage);
    this.publisher = new Publisher(this.connection);
  }

  /**
   * Reads the configuration that Terraform stored for the host project.
   * @throws InputError listing every problem in it.
   */
  async loadConfig(): Promise<Config> {
    const config = await this.findConfig();
    if (config) return config;
    const { project } = this.connection;
    const uri = formatGcsUri(configLocation(project));
    throw new InputError(`${uri} does not exist. Check that ${project} is the host project, and run terraform apply.`);
  }

  /** As `loadConfig`, but resolves to undefined when none is stored. */
  async findConfig(): Promise<Config | undefined> {
    const location = configLocation(this.connection.project);
    const uri = formatGcsUri(location);
    const stored = await this.storage.read(location);
    if (!stored) return undefined;
    const result = parseConfigFile(stored.bytes);
    if (!result.ok) throw new InputError(`${uri} has problems:\n${formatProblems(result.problems)}`);
    return result.config;
  }

  close(): Promise<void> {
    return this.publisher.close();
  }
}

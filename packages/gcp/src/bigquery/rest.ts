import { CloudError, type DatasetRef, type TableRef, withoutUndefined } from "@bqbm/core";
import type { BigQuery } from "@google-cloud/bigquery";
import type bigquery from "@google-cloud/bigquery/build/src/types.js";
import type { Connection } from "../connection.ts";
import { Lazy } from "../lazy.ts";

export type TableResource = bigquery.ITable;
export type DatasetResource = bigquery.IDataset;
export type JobResource = bigquery.IJob;
export type JobConfiguration = bigquery.IJobConfiguration;

export interface RestRequest {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  project: string;
  /** Below `projects/<project>/`. */
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: object;
  /** Makes a change fail with 412 unless the resource still has this etag. */
  etag?: string;
  /** Goes ahead of the calls that wait for the rate limit. */
  isUrgent?: boolean;
  /** Ends that wait. */
  signal?: AbortSignal;
}

interface HttpRequest {
  method: NonNullable<RestRequest["method"]>;
  url: string;
  params?: object;
  headers?: Record<string, string>;
  data?: object;
}

/** BigQuery's REST API through the official client, whose own helpers cannot name a job's project or a page. */
export class BigQueryRest {
  private readonly client: Lazy<BigQuery>;

  constructor(readonly connection: Connection) {
    this.client = new Lazy(async () => {
      const { BigQuery } = await import("@google-cloud/bigquery");
      return new BigQuery({ ...(await connection.restOptions()), autoRetry: false });
    });
  }

  async request<T>(
    operation: string,
    { method = "GET", project, path, query = {}, body, etag }: RestRequest,
  ): Promise<T> {
    const { data } = await this.send(operation, {
      method,
      url: `/bigquery/v2/projects/${project}/${path}`,
      params: withoutUndefined(query),
      headers: etag ? { "If-Match": etag } : {},
      data: body,
    });
    if (typeof data === "object" || method === "DELETE") return (data || {}) as T;
    throw new CloudError(`Could not ${operation}: the answer was not JSON.`, "transient");
  }

  /**
   * One request, signed by the client. Its own `request` cannot be aborted, has no resumable upload, and replaces
   * `{{projectId}}` in a body. A 308 is an answer: more of an upload is to come.
   */
  send(operation: string, { url, ...request }: HttpRequest): Promise<Response & { data: unknown }> {
    return this.connection.call(operation, async (signal) => {
      const client = await this.client.get();
      const options = {
        ...request,
        url: new URL(url, client.apiEndpoint),
        headers: { ...request.headers, "user-agent": this.connection.userAgent },
        redirect: "manual",
        validateStatus: () => true,
        signal,
      } as const;
      const reply = await client.authClient.request<{ error?: object }>(options);
      if (reply.status < 400) return reply;
      throw Object.assign(new Error(`HTTP ${reply.status}`), reply.data?.error, { code: reply.status });
    });
  }
}

export const datasetPath = ({ dataset }: DatasetRef): string => `datasets/${dataset}`;
export const tablePath = (ref: TableRef): string => `${datasetPath(ref)}/tables/${encodeURIComponent(ref.table)}`;

/** @param decorator `@<epoch ms>` or `$<partition>`. */
export function toTableReference({ project, dataset, table }: TableRef, decorator = ""): bigquery.ITableReference {
  return { projectId: project, datasetId: dataset, tableId: table + decorator };
}

export function fromTableReference(reference: bigquery.ITableReference | undefined): TableRef {
  const { projectId = "", datasetId = "", tableId = "" } = reference ?? {};
  return { project: projectId, dataset: datasetId, table: tableId.replace(/[@$].*/, "") };
}

/** In epoch ms. Undefined is "never". */
export const expiryOf = ({ expirationTime }: Pick<TableResource, "expirationTime">): number | undefined =>
  expirationTime ? Number(expirationTime) : undefined;

import type { JobRef } from "@bqbm/core";
import { JobsApi } from "./jobs.ts";
import type { BigQueryRest, JobConfiguration, JobResource } from "./rest.ts";

/** Google takes multiples of 256 KiB. This much crosses a line of 1 Mbit/s within a call's deadline. */
const PIECE_BYTES = 2 * 1024 ** 2;
const INCOMPLETE = 308;

/** For `runJob`: load jobs whose data is sent along. A job comes to exist only once its last byte has arrived. */
export class UploadingJobs extends JobsApi {
  /** @param open Gives the data, anew for each attempt. */
  constructor(
    private readonly api: BigQueryRest,
    private readonly open: () => AsyncIterable<Buffer>,
  ) {
    super(api);
  }

  override async start(job: JobRef, configuration: JobConfiguration): Promise<JobResource> {
    const operation = `send rows to a load job in ${job.project}`;
    const jobReference = { projectId: job.project, location: job.location, jobId: job.id };
    const opened = await this.api.send(operation, {
      method: "POST",
      url: `/upload/bigquery/v2/projects/${job.project}/jobs?uploadType=resumable`,
      data: { jobReference, configuration },
    });
    let offset = 0;
    let pending: Buffer = Buffer.alloc(0);
    // The answer says how much has arrived, which may be less than was sent.
    const send = async (data: Buffer, total: number | "*"): Promise<JobResource | undefined> => {
      const headers = { "content-range": `bytes ${offset}-${offset + data.length - 1}/${total}` };
      const reply = await this.api.send(operation, {
        method: "PUT",
        url: opened.headers.get("location") ?? "",
        headers,
        data,
      });
      if (reply.status !== INCOMPLETE) return reply.data as JobResource;
      const arrived = Number(reply.headers.get("range")?.split("-")[1] ?? -1) + 1;
      if (arrived <= offset) throw new Error(`Could not ${operation}: BigQuery stopped taking them at byte ${offset}.`);
      pending = pending.subarray(arrived - offset);
      offset = arrived;
    };
    for await (const bytes of this.open()) {
      pending = Buffer.concat([pending, bytes]);
      while (pending.length > PIECE_BYTES) await send(pending.subarray(0, PIECE_BYTES), "*");
    }
    for (;;) {
      const started = await send(pending, offset + pending.length);
      if (started) return started;
    }
  }
}

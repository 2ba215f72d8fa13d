import { findCaller } from "@bqbm/gcp";
import type { CloudSession } from "./session.ts";

/** The account of the command's credentials, as IAM names it, for a record of who did something. */
export const whoAmI = ({ cloud }: Pick<CloudSession, "cloud">): Promise<string> =>
  findCaller(cloud.bigquery, { project: cloud.connection.project, location: "US" });

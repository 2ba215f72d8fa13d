// What a capture says of the parts that it could not read.
import type { DatasetRef, Settings, Unread } from "@bqbm/core";

const PARTS: Record<Unread["part"], string> = {
  views: "views",
  routines: "routines",
  models: "list of models",
  access: "access entries",
  tableGrants: "grants on tables and views",
  routineGrants: "grants on routines",
};

export const NOT_ALL_GRANTS: Unread = {
  part: "tableGrants",
  message: "The grants on some tables, views or routines had not had their first turn to be read.",
};

/** BigQuery's own message names whichever object came first, so it would make a new version of every capture. */
export const withStableMessage = ({ part, permission }: Unread): Unread => ({
  part,
  ...(permission && { permission }),
  message: `The ${PARTS[part]} could not be read${permission ? `, for lack of ${permission}` : ""}.`,
});

export function problemOf(unread: Unread, { project }: DatasetRef, settings: Settings): string {
  const { message } = withStableMessage(unread);
  if (!unread.permission) return `${message} ${unread.message}`;
  const doctor = `\`bqbm doctor --project ${settings.project}\``;
  return `${message} For the services, ${doctor} prints the grant. One process needs roles/bigquery.dataOwner on ${project}.`;
}

import { type Query, queryRows } from "./query.ts";
import type { BigQueryRest } from "./rest.ts";

/** An account as IAM names it. A federated identity has no e-mail address, and is named so already. */
export function memberOf(account: string): string {
  if (account.startsWith("principal:")) return account;
  return `${account.endsWith(".gserviceaccount.com") ? "serviceAccount" : "user"}:${account}`;
}

/** Whom BigQuery takes us for, whatever the kind of credentials. The query reads nothing, so it is free. */
export async function findCaller(rest: BigQueryRest, where: Omit<Query, "sql">): Promise<string> {
  const [row] = await queryRows(rest, { ...where, sql: "SELECT SESSION_USER()" });
  return memberOf(row?.[0] ?? "");
}

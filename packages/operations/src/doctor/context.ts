import type { IamReader } from "@bqbm/gcp";
import pMemoize from "p-memoize";
import type { DeployedSession, Session } from "../session.ts";
import type { Report } from "./report.ts";

export interface Checkup extends Session {
  report: Report;
  iam: IamReader;
  /** What lies above a project or folder, nearest first. Undefined if that may not be seen. */
  ancestorsOf(resource: string): Promise<string[] | undefined>;
}

export type DeployedCheckup = Checkup & DeployedSession;

export function ancestorLookup(iam: IamReader, report: Report): Checkup["ancestorsOf"] {
  const ancestorsOf: Checkup["ancestorsOf"] = pMemoize((resource: string) =>
    report.attempt(`what ${resource} inherits`, async () => {
      const parent = await iam.parentOf(resource);
      if (!parent) return [];
      const above = await ancestorsOf(parent);
      return above && [parent, ...above];
    }),
  );
  return ancestorsOf;
}

export const isFolder = (resource: string): boolean => resource.startsWith("folders/");
export const idOf = (resource: string): string => resource.slice(resource.indexOf("/") + 1);

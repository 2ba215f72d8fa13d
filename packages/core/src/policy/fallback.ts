import { didYouMean, type Findings } from "../input/problems.ts";
import { formatName, parseDataset, parseProject, parseTable, type TableRef } from "../names.ts";
import { parseFolder } from "../scope/folder.ts";
import type { Policy } from "./policy.ts";
import { readPolicy } from "./read.ts";

/** How the key of each level's overrides is read. */
const OVERRIDE_KEYS = {
  table: (key: string): string => formatName(parseTable(key.trim())),
  dataset: (key: string): string => formatName(parseDataset(key)),
  project: parseProject,
  folder: parseFolder,
};
type OverrideLevel = keyof typeof OVERRIDE_KEYS;
export const LEVELS = Object.keys(OVERRIDE_KEYS) as OverrideLevel[];

export interface FallbackPolicy {
  default: Policy;
  /** By dotted name, or by folder number. */
  overrides: Record<OverrideLevel, Map<string, Policy>>;
}

export interface ResolvedFallback {
  policy: Policy;
  level: OverrideLevel | "default";
  key?: string;
}

/**
 * The most specific fallback policy of a table.
 * @param ancestorFolders The numbers of the project's folders, nearest first. Called only if the answer needs them.
 */
export async function resolveFallback(
  fallback: FallbackPolicy,
  table: TableRef,
  ancestorFolders: () => Promise<string[]>,
): Promise<ResolvedFallback> {
  const find = (level: OverrideLevel, key: string): ResolvedFallback | undefined => {
    const policy = fallback.overrides[level].get(key);
    return policy && { policy, level, key };
  };
  const { project, dataset } = table;
  const named =
    find("table", formatName(table)) ?? find("dataset", formatName({ project, dataset })) ?? find("project", project);
  if (named) return named;
  const folders = fallback.overrides.folder.size > 0 ? await ancestorFolders() : [];
  const nearest = folders.map((folder) => find("folder", parseFolder(folder))).find(Boolean);
  return nearest ?? { policy: fallback.default, level: "default" };
}

/** Every policy in a fallback, with its keys in the Terraform variable. */
export function fallbackPolicies(fallback: FallbackPolicy): { keys: string[]; policy: Policy }[] {
  const overrides = LEVELS.flatMap((level) =>
    [...fallback.overrides[level]].map(([key, policy]) => ({ keys: [`${level}_overrides`, key], policy })),
  );
  return [{ keys: ["default_policy"], policy: fallback.default }, ...overrides];
}

/** Reads the Terraform variable fallback_policy. */
export function readFallback(value: unknown, findings: Findings): FallbackPolicy | undefined {
  const record = findings.record(value, "{ default_policy = { ... } }");
  if (!record) return undefined;
  const known = ["default_policy", ...LEVELS.map((level) => `${level}_overrides`)];
  for (const key of Object.keys(record).filter((each) => !known.includes(each))) {
    // Ignoring it would quietly put every table in it under the default policy.
    findings.at(key).refuse(`is not a part of the fallback policy. ${didYouMean(key, known)}`);
  }
  const policy = readPolicy(record.default_policy, findings.at("default_policy"))?.policy;
  const read = (level: OverrideLevel): Map<string, Policy> =>
    readOverrides(level, record[`${level}_overrides`], findings.at(`${level}_overrides`));
  const overrides = {
    folder: read("folder"),
    project: read("project"),
    dataset: read("dataset"),
    table: read("table"),
  };
  return policy && { default: policy, overrides };
}

function readOverrides(level: OverrideLevel, value: unknown, findings: Findings): Map<string, Policy> {
  const overrides = new Map<string, Policy>();
  for (const [typed, fields] of Object.entries(findings.record(value ?? {}, `a map from ${level} to policy`) ?? {})) {
    const here = findings.at(typed);
    const key = here.attempt(() => OVERRIDE_KEYS[level](typed));
    const policy = readPolicy(fields, here)?.policy;
    if (key !== undefined && overrides.has(key)) here.refuse(`is a second override for ${key}. Keep one.`);
    if (key !== undefined && policy) overrides.set(key, policy);
  }
  return overrides;
}

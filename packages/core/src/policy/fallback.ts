// Which of the operator's policies a table falls under.
import { Findings, type Problem } from "../input/problems.ts";
import { type DatasetRef, formatName, type NameScope, parseScope } from "../names.ts";
import { parseFolder } from "../scope/folder.ts";
import { mergeLayers } from "./inherit.ts";
import type { Policy } from "./policy.ts";
import type { GivenFields } from "./read.ts";

/** Narrowest first. */
export const LEVELS = ["table", "dataset", "project", "folder"] as const;
export type OverrideLevel = (typeof LEVELS)[number];

/** One of the policies in a fallback, as it is written. */
export interface Layer {
  level: OverrideLevel | "default";
  /** A dotted name, which may end in `*`, or a folder number. */
  key?: string;
  given: GivenFields;
  /** Absent if it inherits. */
  policy?: Policy;
}

export interface FallbackPolicy {
  default: Policy;
  defaultLayer: Layer;
  /** By key. */
  overrides: Record<OverrideLevel, Map<string, Layer>>;
  /** How long the keys that end in `*` are without it, longest first. */
  prefixLengths: number[];
}

export interface ResolvedFallback extends Pick<Layer, "level" | "key"> {
  policy: Policy;
  /** What it is made of, narrowest first. */
  layers: Layer[];
  /** Why an inheriting override is passed over: it makes no valid policy with those of the project's folders. */
  problems: Problem[];
}

/**
 * The most specific fallback policy of a table or a dataset, with what it inherits.
 * @param ancestorFolders The numbers of the project's folders, nearest first. Called only if the answer needs them.
 */
export async function resolveFallback(
  fallback: FallbackPolicy,
  table: DatasetRef & { table?: string },
  ancestorFolders: () => Promise<string[]>,
): Promise<ResolvedFallback> {
  const named = namedLayers(fallback, table);
  const { folder } = fallback.overrides;
  const folders = folder.size > 0 && !named.some(isWhole) ? await ancestorFolders() : [];
  const layers = [...named, ...folders.flatMap((id) => folder.get(parseFolder(id)) ?? []), fallback.defaultLayer];
  const findings = new Findings();
  for (const [index, { level, key }] of layers.entries()) {
    const used = upToWhole(layers.slice(index));
    const policy = policyOfLayers(used, findings);
    if (policy) return { policy, level, key, layers: used, problems: findings.problems };
  }
  throw new Error("The default policy is always whole.");
}

const isWhole = (layer: Layer): boolean => layer.policy !== undefined;
const upToWhole = (layers: Layer[]): Layer[] => layers.slice(0, layers.findIndex(isWhole) + 1);

/** The overrides that a name falls under, narrowest first: at each level its own, then patterns from the longest. */
function namedLayers({ overrides, prefixLengths }: FallbackPolicy, { project, dataset, table }: NameScope): Layer[] {
  const at = (level: OverrideLevel, name: string): Layer[] => {
    const keys = new Set([name, ...prefixLengths.map((length) => `${name.slice(0, length)}*`)]);
    return [...keys].flatMap((key) => overrides[level].get(key) ?? []);
  };
  return [
    ...(table === undefined ? [] : at("table", formatName({ project, dataset, table }))),
    ...(dataset === undefined ? [] : at("dataset", formatName({ project, dataset }))),
    ...at("project", project),
  ];
}

/** A layer's place in the Terraform variable. */
export const keysOf = ({ level, key = "" }: Layer): string[] =>
  level === "default" ? ["default_policy"] : [`${level}_overrides`, key];

/** @param findings Those of all the variables. Gets the problems, under the first layer's name. */
export function policyOfLayers(layers: Layer[], findings: Findings): Policy | undefined {
  const [first] = layers;
  if (!first || first.policy) return first?.policy;
  const result = mergeLayers(layers);
  if (result.ok) return result.policy;
  for (const { path, message } of result.problems) {
    ["fallback_policy", ...keysOf(first), path].reduce((outer, key) => outer.at(key), findings).refuse(message);
  }
  return undefined;
}

/**
 * What an override can be made of. The settings do not say which folders a project or a folder lies in, so if that
 * matters there is one answer for none of them, and then one for each.
 */
export function possibleLayers(fallback: FallbackPolicy, layer: Layer): Layer[][] {
  if (layer.policy) return [[layer]];
  const own = layer.level === "folder" ? [layer] : namedLayers(fallback, parseScope(`\`${layer.key}\``));
  const folders = own.some(isWhole) ? [] : [...fallback.overrides.folder.values()].filter((each) => each !== layer);
  return [[], ...folders.map((folder) => [folder])].map((above) =>
    upToWhole([...own, ...above, fallback.defaultLayer]),
  );
}

export const layersOf = ({ defaultLayer, overrides }: FallbackPolicy): Layer[] => [
  defaultLayer,
  ...LEVELS.flatMap((level) => [...overrides[level].values()]),
];

/**
 * Every policy that a fallback can give, with its keys in the Terraform variable. Those that depend on a project's
 * folders are not `isCertain`.
 */
export function fallbackPolicies(fallback: FallbackPolicy): { keys: string[]; policy: Policy; isCertain: boolean }[] {
  return layersOf(fallback).flatMap((layer) => {
    const possible = possibleLayers(fallback, layer);
    const policies = new Set(possible.flatMap((layers) => policyOfLayers(layers, new Findings()) ?? []));
    return [...policies].map((policy) => ({ keys: keysOf(layer), policy, isCertain: possible.length === 1 }));
  });
}

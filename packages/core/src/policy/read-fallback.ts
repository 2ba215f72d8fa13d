import { InputError } from "../errors.ts";
import { didYouMean, Findings, show } from "../input/problems.ts";
import { formatName, parseProject, parseScope } from "../names.ts";
import { parseFolder } from "../scope/folder.ts";
import {
  type FallbackPolicy,
  keysOf,
  type Layer,
  LEVELS,
  layersOf,
  type OverrideLevel,
  policyOfLayers,
  possibleLayers,
} from "./fallback.ts";
import { idleFields } from "./inherit.ts";
import { readPolicy, readWholePolicy } from "./read.ts";

/** Reads the Terraform variable fallback_policy. */
export function readFallback(value: unknown, findings: Findings): FallbackPolicy | undefined {
  const known = findings.problems.length;
  const record = findings.record(value, "{ default_policy = { ... } }");
  if (!record) return undefined;
  const parts = ["default_policy", ...LEVELS.map((level) => `${level}_overrides`)];
  for (const key of Object.keys(record).filter((each) => !parts.includes(each))) {
    // Ignoring it would quietly put every table in it under the default policy.
    findings.at(key).refuse(`is not a part of the fallback policy. ${didYouMean(key, parts)}`);
  }
  const whole = readWholePolicy(record.default_policy, findings.at("default_policy"));
  const read = (level: OverrideLevel): Map<string, Layer> =>
    readOverrides(level, record[`${level}_overrides`], findings.at(`${level}_overrides`));
  const overrides = {
    folder: read("folder"),
    project: read("project"),
    dataset: read("dataset"),
    table: read("table"),
  };
  if (!whole) return undefined;
  const patterns = [...overrides.table.keys(), ...overrides.dataset.keys()].filter((key) => key.endsWith("*"));
  const fallback: FallbackPolicy = {
    default: whole.policy,
    defaultLayer: { level: "default", given: whole.given, policy: whole.policy },
    overrides,
    prefixLengths: [...new Set(patterns.map((key) => key.length - 1))].sort((a, b) => b - a),
  };
  // An override that could not be read would make those below it look incomplete.
  if (findings.problems.length === known) checkInheritance(fallback, findings);
  return fallback;
}

function readKey(level: OverrideLevel, typed: string): string {
  if (level === "folder") return parseFolder(typed);
  if (level === "project") return parseProject(typed);
  const scope = parseScope(typed.trim());
  if (scope.dataset !== undefined && (scope.table !== undefined) === (level === "table")) return formatName(scope);
  const form = level === "table" ? "project.dataset.table" : "project.dataset";
  throw new InputError(`${show(typed)} is not a ${level}. Write ${form}, which may end in *.`);
}

function readOverrides(level: OverrideLevel, value: unknown, findings: Findings): Map<string, Layer> {
  const overrides = new Map<string, Layer>();
  for (const [typed, fields] of Object.entries(findings.record(value ?? {}, `a map from ${level} to policy`) ?? {})) {
    const here = findings.at(typed);
    const key = here.attempt(() => readKey(level, typed));
    const read = readPolicy(fields, here);
    if (key !== undefined && overrides.has(key)) here.refuse(`is a second override for ${key}. Keep one.`);
    if (key !== undefined && read) overrides.set(key, { level, key, given: read.given, policy: read.policy });
  }
  return overrides;
}

/** Where a folder's override may supply what is missing, only a run or `bqbm doctor` can tell, so that is a warning. */
function checkInheritance(fallback: FallbackPolicy, findings: Findings): void {
  for (const layer of layersOf(fallback).filter(({ policy }) => !policy)) {
    const [outsideFolders = [], ...inFolders] = possibleLayers(fallback, layer);
    const found = new Findings();
    const policy = policyOfLayers(outsideFolders, found);
    if (inFolders.length > 0) {
      for (const { path, message } of found.problems) {
        findings.warnings.push({ path, message: `unless a folder's override settles it, this ${message}` });
      }
      continue;
    }
    findings.problems.push(...found.problems);
    for (const { path, message } of policy ? idleFields(layer.given, policy) : []) {
      [...keysOf(layer), path].reduce((outer, key) => outer.at(key), findings).warn(message);
    }
  }
}

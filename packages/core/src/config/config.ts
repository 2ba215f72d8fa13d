import { decodeText, readJson } from "../input/json.ts";
import { didYouMean, Findings, type Problem, show } from "../input/problems.ts";
import { type GcsPath, parseScope } from "../names.ts";
import { advisePolicy } from "../policy/advice.ts";
import { readGrants } from "../policy/destinations.ts";
import { fallbackPolicies, layersOf } from "../policy/fallback.ts";
import { isSwitchedOff } from "../policy/read.ts";
import { readFallback } from "../policy/read-fallback.ts";
import { readProject } from "../policy/values.ts";
import { type AutoloadConfig, readAutoload } from "./autoload.ts";
import { readSchedulers } from "./schedulers.ts";
import { catalogBucketOf, type Settings } from "./settings.ts";
import {
  RETIRED_VARIABLES,
  type ReadVariable,
  readStage,
  STAGES,
  type Stage,
  type StageConfig,
  TERRAFORM_ONLY_VARIABLES,
  VARIABLES,
} from "./variables.ts";

export const MAX_CONFIG_BYTES = 16 * 1024 * 1024;

const VARIABLES_EXAMPLE = 'Terraform\'s variables in braces: {"project": "my-project", ...}';
/** Stands in for the required variables that are no part of the settings. */
const NO_DEPLOYMENT = { compute_region: "none", data_region: "none" };

/** Where the five services run, and under which names. */
export interface Deployment {
  computeRegion: string;
  dataRegion: string;
  logDataset: string;
  stages: Record<Stage, StageConfig>;
  firestoreDatabase: string;
  /** Where the alerts go. */
  notificationChannels: string[];
  /** The email of the account that deploys. */
  terraformAccount?: string;
  /** Present when a bucket is named for dropped files. */
  autoload?: AutoloadConfig;
}

/** Completes a sentence about `notification_channels`. */
export const NOBODY_IS_TOLD =
  "is empty, so nobody will be told when a backup fails or is lost. Add a Cloud Monitoring channel to it.";

/** All of Terraform's variables. */
export type Config = Settings & Deployment;

export type ConfigResult<Read = Config> =
  { ok: true; config: Read; warnings: Problem[] } | { ok: false; problems: Problem[]; warnings: Problem[] };

/** Where Terraform stores its variables for the services and the CLI. */
export function configLocation(project: string): GcsPath {
  return { bucket: catalogBucketOf(project), path: "config/deployment.json" };
}

/** Reads Terraform's variables, in the shape of a .tfvars.json file. */
export function parseConfig(value: unknown): ConfigResult {
  const findings = new Findings();
  return resultOf(readConfig(value, findings), findings);
}

/** Reads the bytes of a .tfvars.json file, and also reports syntax errors and repeated keys. */
export function parseConfigFile(bytes: Uint8Array): ConfigResult {
  const findings = new Findings();
  const value = findings.attempt(() => readJson(decodeText(bytes), "json", findings));
  return resultOf(value === undefined ? undefined : readConfig(value, findings), findings);
}

/** Reads the settings of one process: the same variables, of which those for the services may be left out. */
export function parseSettings(value: unknown, findings: Findings = new Findings()): ConfigResult<Settings> {
  const record = findings.record(value, VARIABLES_EXAMPLE);
  const config = record && readConfig({ ...NO_DEPLOYMENT, ...record }, findings);
  return resultOf(config && { ...config, keptBy: "bqbm" }, findings);
}

export function parseSettingsFile(bytes: Uint8Array): ConfigResult<Settings> {
  const findings = new Findings();
  const value = findings.attempt(() => readJson(decodeText(bytes), "json", findings));
  return value === undefined ? resultOf(undefined, findings) : parseSettings(value, findings);
}

/** `advisePolicy` for each fallback policy. */
export function adviseConfig(config: Settings): Problem[] {
  const findings = new Findings();
  for (const { keys, policy } of fallbackPolicies(config.fallback)) {
    for (const { path, message } of advisePolicy(policy, config.retentionGraceDays)) {
      ["fallback_policy", ...keys, path].reduce((outer, key) => outer.at(key), findings).warn(message);
    }
  }
  // An inheriting override can give the same warning under several folders.
  return [...new Map(findings.warnings.map((warning) => [JSON.stringify(warning), warning])).values()];
}

function resultOf(config: Config | undefined, { problems, warnings }: Findings): ConfigResult {
  return config && problems.length === 0 ? { ok: true, config, warnings } : { ok: false, problems, warnings };
}

function readConfig(value: unknown, findings: Findings): Config | undefined {
  const record = findings.record(value, VARIABLES_EXAMPLE);
  if (!record) return undefined;
  const known = [...TERRAFORM_ONLY_VARIABLES, ...RETIRED_VARIABLES];
  const take = (name: string): [unknown, Findings] => {
    known.push(name);
    return [record[name] ?? undefined, findings.at(name)];
  };
  const read: ReadVariable = (name, schema) => {
    const [given, here] = take(name);
    const result = schema.safeParse(given);
    if (result.success) return result.data;
    here.refuse(`is ${given === undefined ? "missing" : show(given)}. Write ${result.error.issues[0]?.message}.`);
    return "" as never;
  };
  const variables = Object.fromEntries(
    Object.entries(VARIABLES).map(([name, schema]) => [name, read<unknown>(name, schema)]),
  ) as Record<keyof typeof VARIABLES, string>;

  const { project } = variables;
  const stages = Object.fromEntries(STAGES.map((stage) => [stage, readStage(stage, project, read)]));
  const schedulers = readSchedulers(...take("schedulers"));
  const fallback = readFallback(...take("fallback_policy"));
  const additionalProjects = readProjects(...take("additional_backup_operation_projects"));
  const additionalDestinations = readGrants(...take("additional_backup_destinations"));
  const optOutScopes = [...variables.vault_opt_out_scopes].flatMap(
    (scope, index) =>
      findings
        .at("vault_opt_out_scopes")
        .at(index)
        .attempt(() => parseScope(scope)) ?? [],
  );
  const autoload = readAutoload(read, take);
  for (const name of Object.keys(record).filter((each) => !known.includes(each))) {
    findings.at(name).warn(`is not a variable, and is ignored. ${didYouMean(name, known)}`);
  }
  if (!fallback) return undefined;

  const fallbackProjects = layersOf(fallback).flatMap(({ given: { backup_operation_project: id } }) =>
    id === undefined || isSwitchedOff("backup_operation_project", id) ? [] : String(id).trim(),
  );
  return {
    project,
    keptBy: "terraform",
    computeRegion: variables.compute_region,
    dataRegion: variables.data_region,
    applicationName: variables.application_name,
    logDataset: variables.bigquery_dataset_name,
    buckets: {
      policies: `${project}-${variables.gcs_backup_policies_bucket_name}`,
      flags: `${project}-${variables.gcs_flags_bucket_name}`,
      catalog: catalogBucketOf(project),
    },
    stages: stages as Config["stages"],
    firestoreDatabase: variables.firestore_database_name,
    terraformAccount: variables.terraform_service_account,
    schedulers,
    fallback,
    operationProjects: [...new Set([...fallbackProjects, ...additionalProjects])],
    additionalDestinations,
    autoload,
    retentionGraceDays: Number(variables.retention_grace_days),
    lossKeepDays: Number(variables.loss_keep_days),
    isUpkeepOn: Boolean(variables.upkeep_enabled),
    vault: variables.vault_bucket ? { bucket: variables.vault_bucket, optOutScopes } : undefined,
    notificationChannels: [...variables.notification_channels],
  };
}

function readProjects(value: unknown, findings: Findings): string[] {
  return findings.list(value).flatMap((entry, index) => {
    const here = findings.at(index);
    return here.attempt(() => readProject(entry, here)) ?? [];
  });
}

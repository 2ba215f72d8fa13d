import {
  adviseConfig,
  advisePolicy,
  type ConfigSource,
  fallbackPolicies,
  formatLimits,
  formatProblems,
  InputError,
  layersOf,
  MAX_POLICY_BYTES,
  NOBODY_IS_TOLD,
  POLICY_FIELD_NAMES,
  type Policy,
  type PolicyFields,
  type Problem,
  parsePolicyFile,
  policyFields,
  regionLimits,
} from "@bqbm/core";
import { readUpTo } from "@bqbm/operations/input/files";
import { counted } from "@bqbm/operations/reports/wording";
import type { GlobalOptions } from "../declarations/declare.ts";
import { readSettingsFile } from "../input/config-file.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";

interface FileCheck {
  ok: boolean;
  problems: Problem[];
  warnings: Problem[];
  /** What its backups may not bring back, or survive. */
  limits?: string[];
  summary?: string;
  source?: ConfigSource;
  policy?: PolicyFields;
}

const SYSTEM_WARNING: Problem = {
  path: "config_source",
  message: "is SYSTEM, so the fallback policy applies instead of this file. Write MANUAL to make it the table's own.",
};

export async function check(files: string[], { json }: GlobalOptions): Promise<ExitCode> {
  const reports: (FileCheck & { file: string })[] = [];
  for (const file of files) {
    const verdict = await checkFile(file);
    if (!json) printVerdict(file, verdict);
    reports.push({ file, ...verdict });
  }
  if (json) printJson(reports);
  return reports.every(({ ok }) => ok) ? EXIT.ok : EXIT.badInput;
}

async function checkFile(file: string): Promise<FileCheck> {
  try {
    return await (/\.tfvars(?:\.json)?$/i.test(file) ? checkConfig(file) : checkPolicy(file));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ok: false, problems: [{ path: "", message: error.message }], warnings: [] };
  }
}

async function checkPolicy(file: string): Promise<FileCheck> {
  const result = parsePolicyFile(await readUpTo(file, MAX_POLICY_BYTES));
  if (!result.ok) {
    const holdsVariables = result.warnings.some(({ path }) => path === "fallback_policy");
    return holdsVariables ? checkConfig(file) : result;
  }
  const { source } = result;
  const warnings = [...result.warnings, ...(source === "SYSTEM" ? [SYSTEM_WARNING] : [])];
  if (!result.policy) {
    const { given } = result;
    const own = Object.fromEntries(
      POLICY_FIELD_NAMES.filter((name) => name in given).map((name) => [name, String(given[name])]),
    );
    const summary = `sets ${counted(Object.keys(own).length, "field")} and inherits the rest; once it is uploaded, bqbm explain shows the whole`;
    return { ok: true, problems: [], warnings, summary, source, policy: { inherit: "true", ...own } };
  }
  const { policy } = result;
  const fields = policyFields(policy);
  warnings.push(...advisePolicy(policy));
  const summary = `${fields.backup_method} on "${policy.cron}"`;
  return { ok: true, problems: [], warnings, limits: limitsOf([policy]), summary, source, policy: fields };
}

async function checkConfig(file: string): Promise<FileCheck> {
  const result = await readSettingsFile(file);
  if (!result.ok) return { ok: false, problems: result.problems, warnings: result.warnings };
  const { project, schedulers, fallback } = result.config;
  const overrides = counted(layersOf(fallback).length - 1, "fallback override");
  const lacking = ["compute_region", "data_region"].filter((name) => result.variables[name] == null);
  const use = lacking.length > 0 ? `; for one process, since Terraform also needs ${lacking.join(" and ")}` : "";
  const summary = `project ${project}, ${counted(schedulers.length, "scheduler")}, ${overrides}${use}`;
  const limits = limitsOf(fallbackPolicies(fallback).map(({ policy }) => policy));
  const isUnheard = lacking.length === 0 && String(result.variables.notification_channels ?? "") === "";
  const unheard = isUnheard ? [{ path: "notification_channels", message: NOBODY_IS_TOLD }] : [];
  return {
    ok: true,
    problems: [],
    warnings: [...result.warnings, ...adviseConfig(result.config), ...unheard],
    limits,
    summary,
  };
}

const limitsOf = (policies: Policy[]): string[] => [
  ...new Set(policies.flatMap((policy) => [...formatLimits(policy), ...regionLimits(policy)])),
];

function printVerdict(file: string, { ok, problems, warnings, limits = [], summary }: FileCheck): void {
  for (const problem of problems) printNotice(`${file}: error: ${sentence(problem)}`);
  for (const warning of warnings) printNotice(`${file}: warning: ${sentence(warning)}`);
  print(
    `${file}: ${ok ? `ok (${summary})` : counted(problems.length, "problem")}`,
    ...limits.map((limit) => `  ${limit}`),
  );
}

const sentence = (problem: Problem): string => formatProblems([problem], "the file");

import { describeRetention, shellWord } from "@bqbm/core";
import { changeLine } from "../config/difference.ts";
import { settingsOf } from "../config/stored.ts";
import type { InitStep } from "../init/destinations.ts";
import type { InitPlan } from "../init/plan.ts";
import { tableLines } from "./table.ts";
import { counted } from "./wording.ts";

const PURPOSES: Record<InitStep["holds"], string> = {
  catalog: "the settings and the list of backups",
  policies: "each table's policy and state",
  flags: "backups that are under way",
  snapshots: "snapshots, closed to the project's viewers and editors",
  exports: "exports, closed to the project's viewers and editors",
};

export function initPlanLines(plan: InitPlan): string[] {
  const { locations, steps, changes, notes, stored } = plan;
  const found = locations.map(({ location, datasets }) => `${counted(datasets, "dataset")} in ${location}`);
  const rows = steps.map(({ action, holds, name, location }) => [action, name, location, PURPOSES[holds]]);
  const paragraphs = [
    found[0] ? [`In scope: ${found.join(", ")}.`] : [],
    rows[0] ? [`In ${plan.project}:`, ...tableLines(rows).map((line) => `  ${line}`)] : [],
    changes[0] ? (stored ? ["Changes to the settings:", ...changes.map(changeLine)] : firstSettingsLines(plan)) : [],
    notes.map((note) => `Note: ${note}`),
  ];
  return paragraphs.flatMap((lines) => (lines[0] ? [...lines, ""] : []));
}

function firstSettingsLines({ scopes, variables }: InitPlan): string[] {
  return [
    `Back up ${scopes.join(", ")}:`,
    "  once a day, as a snapshot and an Avro export of each table that has changed",
    `  retention: ${describeRetention(settingsOf(variables).fallback.default.retention ?? {})}`,
  ];
}

export function nextStepLines({ project, stored }: InitPlan): string[] {
  const bqbm = (words: string): string => `bqbm ${words} --project ${shellWord(project)}`;
  if (stored) return [`Done. To back up now: ${bqbm("run")}`];
  const rows = [
    [bqbm("run"), "backs up what is due, then verifies and prunes; run it every day"],
    [bqbm("status"), "says whether every table is protected"],
    [bqbm("config get"), "shows the settings"],
  ];
  return ["Done. Next:", ...tableLines(rows).map((line) => `  ${line}`)];
}

import type { Scenario } from "./scenario.ts";
import { commands } from "./scenarios/commands.ts";
import { webConsole } from "./scenarios/console.ts";
import { definitions } from "./scenarios/definitions.ts";
import { dispatch } from "./scenarios/dispatch.ts";
import { doctor } from "./scenarios/doctor.ts";
import { due } from "./scenarios/due.ts";
import { evidence } from "./scenarios/evidence.ts";
import { idle } from "./scenarios/idle.ts";
import { load } from "./scenarios/load.ts";
import { loadLarge } from "./scenarios/load-large.ts";
import { month } from "./scenarios/month.ts";
import { offcloud } from "./scenarios/offcloud.ts";
import { idleProcess, versusScript } from "./scenarios/one-process.ts";
import { prune } from "./scenarios/prune.ts";
import { catalog, restore } from "./scenarios/restore.ts";
import { restoreViews } from "./scenarios/restore-views.ts";
import { rows } from "./scenarios/rows.ts";
import { shapes } from "./scenarios/shapes.ts";
import { start } from "./scenarios/start.ts";
import { status } from "./scenarios/status.ts";
import { unchanged } from "./scenarios/unchanged.ts";
import { upkeep } from "./scenarios/upkeep.ts";
import { vault } from "./scenarios/vault.ts";

/** By name, in the order in which they run. */
export const SCENARIOS: Record<string, Scenario> = {
  idle,
  due,
  script: versusScript,
  process: idleProcess,
  unchanged,
  definitions,
  dispatch,
  start,
  shapes,
  doctor,
  restore,
  views: restoreViews,
  catalog,
  rows,
  offcloud,
  status,
  commands,
  console: webConsole,
  load,
  "load-large": loadLarge,
  month,
  prune,
  upkeep,
  report: evidence,
  vault,
};

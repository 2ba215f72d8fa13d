// Whether upkeep runs, and whether anybody hears of what goes wrong.
import { DAY_MS, NOBODY_IS_TOLD, timeText } from "@bqbm/core";
import { lastUpkeep } from "@bqbm/recovery";
import { isDeployed } from "../session.ts";
import type { Checkup } from "./context.ts";
import { APPLY, command } from "./report.ts";

const LATE_MS = 3 * DAY_MS;

export async function checkUpkeep(checkup: Checkup): Promise<void> {
  const { settings, report, now } = checkup;
  if (isDeployed(checkup) && checkup.config.notificationChannels.length === 0) {
    report.add({
      severity: "warning",
      reason: "nobodyIsTold",
      subject: "notification_channels",
      message: `It ${NOBODY_IS_TOLD}`,
      fix: APPLY,
    });
  }
  const last = settings.isUpkeepOn ? await report.attempt("the last upkeep", () => lastUpkeep(checkup)) : undefined;
  const warning = {
    severity: "warning",
    subject: "upkeep",
    fix: command("bqbm", "upkeep", "--force", "--project", settings.project),
  } as const;
  if (last && Date.parse(last.finishedAt) < now() - LATE_MS) {
    const cause = isDeployed(checkup) ? "the Cloud Run job bqbm-upkeep" : "that `bqbm run` is scheduled";
    report.add({
      ...warning,
      reason: "upkeepLate",
      message: `It last finished at ${timeText(last.finishedAt)}, so nothing is verified or pruned. Check ${cause}.`,
    });
  } else if (last && !last.ok) {
    report.add({
      ...warning,
      reason: "upkeepFailed",
      message: `It failed at ${timeText(last.finishedAt)}: ${last.problems[0]}`,
    });
  }
}

import { formatName, isoTime, parseTable, placeName } from "@bqbm/core";
import { counted, timeText } from "@bqbm/operations/reports/wording";
import { withSession } from "@bqbm/operations/session";
import { type HoldTarget, holdBackup, planHold, planRelease, releaseBackup } from "@bqbm/recovery";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";

interface HoldFlags extends AskOptions {
  backup?: string[];
  reason?: string;
}

const nameOf = ({ backup }: HoldTarget): string =>
  `${backup.place.method} ${backup.id} as of ${timeText(backup.instant)}`;

function report(targets: HoldTarget[], verb: "Held" | "Released", isDone: boolean, { json }: HoldFlags): void {
  const backups = targets.map(({ backup: { id, source, place, instant }, expiresAt }) => ({
    id,
    table: formatName(source),
    method: place.method,
    instant,
    place: placeName(place),
    expiresAt: expiresAt === undefined ? undefined : isoTime(expiresAt),
  }));
  if (json) printJson({ isDone, backups });
  else if (isDone) print(`${verb} ${counted(targets.length, "backup")}.`);
}

export function hold(name: string, flags: HoldFlags): Promise<ExitCode> {
  const table = parseTable(name);
  return withSession(flags, async (session) => {
    const targets = await planHold(session, table, flags.backup);
    const lines = targets.map((target) => `Hold ${nameOf(target)}.`);
    const isApproved = (await approve(lines, "", { ...flags, yes: true })) === "approved";
    for (const target of isApproved ? targets : []) await holdBackup(session, target, flags.reason);
    report(targets, "Held", isApproved, flags);
    return EXIT.ok;
  });
}

export function release(name: string, flags: HoldFlags): Promise<ExitCode> {
  const table = parseTable(name);
  return withSession(flags, async (session) => {
    const targets = await planRelease(session, table, flags.backup);
    const fate = ({ expiresAt }: HoldTarget): string =>
      expiresAt === undefined ? "The next prune may delete it." : `It will expire at ${timeText(isoTime(expiresAt))}.`;
    const lines = targets.map((target) => `Release ${nameOf(target)}. ${fate(target)}`);
    const answer = targets.length > 0 ? await approve(lines, "Go ahead?", flags) : "approved";
    for (const target of answer === "approved" ? targets : []) await releaseBackup(session, target);
    report(targets, "Released", answer === "approved", flags);
    return answer === "declined" ? EXIT.failed : EXIT.ok;
  });
}

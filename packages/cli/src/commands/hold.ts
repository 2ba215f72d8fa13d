import { formatName, isoTime, messageOf, type NameScope, parseScope, placeName } from "@bqbm/core";
import { counted, timeText } from "@bqbm/operations/reports/wording";
import { type Session, withSession } from "@bqbm/operations/session";
import {
  forEachTarget,
  type HoldTarget,
  holdBackup,
  planHold,
  planRelease,
  releaseBackup,
  requireKnownName,
} from "@bqbm/recovery";
import { checkReason, whoActs } from "@bqbm/repository";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";

interface HoldFlags extends AskOptions {
  backup?: string[];
  reason?: string;
}

const MAX_SHOWN = 50;

const nameOf = ({ backup }: HoldTarget): string =>
  `${backup.place.method} ${backup.id} of ${formatName(backup.source)} as of ${timeText(backup.instant)}`;

function firstOf(lines: string[]): string[] {
  const rest = lines.length - MAX_SHOWN;
  return [...lines.slice(0, MAX_SHOWN), ...(rest > 0 ? [`and ${rest} more; --json lists all`] : [])];
}

/** Changes the approved backups, and reports. @throws The first error, when none of them could be changed. */
async function carryOut(
  { cloud, repository }: Session,
  targets: HoldTarget[],
  change: ((target: HoldTarget) => Promise<void>) | undefined,
  { action, scope, reason, json }: HoldFlags & { action: "hold" | "release"; scope: NameScope },
): Promise<ExitCode> {
  const [order, verb] = action === "hold" ? ["Hold", "Held"] : ["Release", "Released"];
  const what = `${order} backups of ${formatName(scope)}`;
  const failures =
    change && targets.length > 0
      ? await repository.audit.around(
          { action, by: await whoActs(cloud), what, reason, items: targets.map(nameOf) },
          () => forEachTarget(targets, change),
          ({ size }) => `${verb} ${targets.length - size} of ${targets.length}.`,
        )
      : new Map<HoldTarget, unknown>();
  if (failures.size > 0 && failures.size === targets.length) throw failures.values().next().value;
  const problems = [...failures].map(([{ backup }, error]) => ({
    id: backup.id,
    table: formatName(backup.source),
    reason: messageOf(error),
  }));
  const backups = targets
    .filter((target) => !failures.has(target))
    .map(({ backup: { id, source, place, instant }, expiresAt }) => ({
      id,
      table: formatName(source),
      method: place.method,
      instant,
      place: placeName(place),
      expiresAt: expiresAt === undefined ? undefined : isoTime(expiresAt),
    }));
  if (json) printJson({ isDone: change !== undefined, backups, problems });
  else if (change) {
    print(
      ...firstOf(problems.map(({ table, reason }) => `${table}: ${reason}`)),
      `${verb} ${counted(backups.length, "backup")}.`,
    );
  }
  return problems.length > 0 ? EXIT.failed : EXIT.ok;
}

export function hold(name: string, flags: HoldFlags): Promise<ExitCode> {
  const scope = parseScope(name);
  checkReason(flags.reason);
  return withSession(flags, async (session) => {
    await requireKnownName(session.cloud, scope, "table");
    const without: string[] = [];
    const targets = await planHold(session, scope, flags.backup, (table) => without.push(table));
    const lines = [
      ...firstOf(targets.map((target) => `Hold ${nameOf(target)}.`)),
      ...without.map((table) => `${table} has nothing to hold: its backups are lost or have expired.`),
    ];
    const isApproved = (await approve(lines, "", { ...flags, yes: true })) === "approved";
    const change = (target: HoldTarget): Promise<void> => holdBackup(session, target, flags.reason);
    return carryOut(session, targets, isApproved ? change : undefined, { ...flags, scope, action: "hold" });
  });
}

export function release(name: string, flags: HoldFlags): Promise<ExitCode> {
  const scope = parseScope(name);
  checkReason(flags.reason);
  return withSession(flags, async (session) => {
    await requireKnownName(session.cloud, scope, "table");
    const targets = await planRelease(session, scope, flags.backup);
    const fate = ({ expiresAt }: HoldTarget): string =>
      expiresAt === undefined ? "The next prune may delete it." : `It will expire at ${timeText(isoTime(expiresAt))}.`;
    const lines = firstOf(targets.map((target) => `Release ${nameOf(target)}. ${fate(target)}`));
    const answer = targets.length > 0 ? await approve(lines, "Go ahead?", flags) : "approved";
    const change = (target: HoldTarget): Promise<void> => releaseBackup(session, target);
    const code = await carryOut(session, targets, answer === "approved" ? change : undefined, {
      ...flags,
      scope,
      action: "release",
    });
    return answer === "declined" ? EXIT.failed : code;
  });
}

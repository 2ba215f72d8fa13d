import { formatName, isoTime, messageOf, parseScope, placeName } from "@bqbm/core";
import { changeHolds, type HoldChange } from "@bqbm/operations/holds";
import { holdCountText, holdLine, releaseLine } from "@bqbm/operations/reports/keeping";
import { type Session, withSession } from "@bqbm/operations/session";
import { type HoldTarget, planHold, planRelease, requireKnownName } from "@bqbm/recovery";
import { checkReason } from "@bqbm/repository";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";

interface HoldFlags extends AskOptions {
  backup?: string[];
  reason?: string;
}

const MAX_SHOWN = 50;

function firstOf(lines: string[]): string[] {
  const rest = lines.length - MAX_SHOWN;
  return [...lines.slice(0, MAX_SHOWN), ...(rest > 0 ? [`and ${rest} more; --json lists all`] : [])];
}

/** Changes the backups if that is approved, and reports. */
async function carryOut(
  session: Session,
  targets: HoldTarget[],
  isApproved: boolean,
  { json, ...change }: HoldFlags & HoldChange,
): Promise<ExitCode> {
  const failures = await changeHolds(session, isApproved ? targets : [], change);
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
  if (json) printJson({ isDone: isApproved, backups, problems });
  else if (isApproved) {
    print(
      ...firstOf(problems.map(({ table, reason }) => `${table}: ${reason}`)),
      holdCountText(change.action, backups.length),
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
      ...firstOf(targets.map(holdLine)),
      ...without.map((table) => `${table} has nothing to hold: its backups are lost or have expired.`),
    ];
    const isApproved = (await approve(lines, "", { ...flags, yes: true })) === "approved";
    return carryOut(session, targets, isApproved, { ...flags, scope, action: "hold" });
  });
}

export function release(name: string, flags: HoldFlags): Promise<ExitCode> {
  const scope = parseScope(name);
  checkReason(flags.reason);
  return withSession(flags, async (session) => {
    await requireKnownName(session.cloud, scope, "table");
    const targets = await planRelease(session, scope, flags.backup);
    const lines = firstOf(targets.map(releaseLine));
    const answer = targets.length > 0 ? await approve(lines, "Go ahead?", flags) : "approved";
    const code = await carryOut(session, targets, answer === "approved", {
      ...flags,
      scope,
      action: "release",
    });
    return answer === "declined" ? EXIT.failed : code;
  });
}

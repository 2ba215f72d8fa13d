import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isForeseen, messageOf } from "@bqbm/core";
import { StorageReadApi, StorageWriteApi } from "@bqbm/gcp";
import pMap from "p-map";
import type { CloudSession } from "../session.ts";
import type { Assumption } from "./assumption.ts";
import { ASSUMPTIONS } from "./assumptions/all.ts";
import { Lab, type LabContext, Undecided } from "./lab.ts";
import { METHODS, roundTrip } from "./round-trip.ts";
import { type Leftover, Scratch, type ScratchPlan } from "./scratch.ts";

/** Most of a probe's time is spent waiting for a job. */
const CHECKS_AT_ONCE = 10;
const PAUSE_MS = 15_000;
const PERMISSION = /(?<![\w.:/-])(bigquery|storage|serviceusage|datacatalog)\.(?!googleapis)[a-z]\w*\.[a-z]\w*/i;

export interface CheckResult {
  id: string;
  kind: "roundTrip" | "assumption";
  question: string;
  /** `failed` is a round trip that did not come to its end, or a probe that met an error which nobody foresaw. */
  outcome: "held" | "differs" | "notTried" | "failed";
  /** What it means, or what is missing. It holds no name and no data of the user's. */
  note?: string;
  /** A user has to act on it. */
  isFault: boolean;
  /** The whole error, which may name the project and the account. */
  detail?: string;
}

export interface SelftestResult {
  ok: boolean;
  isInterrupted: boolean;
  checks: CheckResult[];
  leftovers: Leftover[];
}

export interface SelftestOptions {
  signal: AbortSignal;
  /** How long a probe may wait for BigQuery to flush a streaming buffer. */
  waitMs: number;
  /** The ids of the checks to run. All by default. */
  only?: string[];
  onProgress?(done: number, total: number): void;
  /** In place of the real wait. */
  pause?: LabContext["pause"];
}

type Answer = Pick<CheckResult, "outcome" | "note" | "isFault" | "detail">;
type Check = Pick<CheckResult, "id" | "kind" | "question"> & { run(lab: Lab): Promise<Answer> };

const notTried = (note: string): Answer => ({ outcome: "notTried", note, isFault: false });

function roundTripCheck(id: string): Check {
  const run = async (lab: Lab): Promise<Answer> => {
    const { changed, announced } = await roundTrip(lab, id);
    if (changed.length > 0) {
      const note = `These came back changed: ${changed.join(", ")}. Do not rely on this method for such tables.`;
      return { outcome: "differs", note, isFault: true };
    }
    const note = announced.length > 0 ? `Changed as the plan warns: ${announced.join(", ")}.` : undefined;
    return { outcome: "held", note, isFault: false };
  };
  return { id, kind: "roundTrip", question: "Does an awkward table come back as it was?", run };
}

function assumptionCheck({ id, question, assumed, otherwise, isHarmless, probe }: Assumption): Check {
  const run = async (lab: Lab): Promise<Answer> => {
    if ("needs" in probe) return notTried(`It needs ${probe.needs}.`);
    if (await probe(lab)) return { outcome: "held", isFault: false };
    const note = `We assumed: ${assumed.split(/[.;] /)[0]}. What this means: ${otherwise}.`;
    return { outcome: "differs", note, isFault: !isHarmless };
  };
  return { id, kind: "assumption", question, run };
}

export const CHECKS: Check[] = [...Object.keys(METHODS).map(roundTripCheck), ...ASSUMPTIONS.map(assumptionCheck)];

/** Of an error's message, only a permission's name and the reason's code are fit for the report. */
function answerTo(error: unknown, kind: Check["kind"]): Answer {
  if (error instanceof Undecided) return notTried(error.message);
  const detail = messageOf(error);
  const permission = PERMISSION.exec(detail)?.[0];
  if (permission && /permission|denied|access/i.test(detail)) {
    return { ...notTried(`You lack the permission ${permission}.`), detail };
  }
  const code = (isForeseen(error) && /^\w+$/.exec(error.reason)?.[0]) || "unknown";
  if (kind === "assumption" && isForeseen(error)) return { ...notTried(`A step was refused (${code}).`), detail };
  return { outcome: "failed", note: `It ended with an error (${code}).`, isFault: true, detail };
}

/** Runs the checks in the plan's scratch resources, and deletes those however it ends. */
export async function runSelftest(
  { cloud, now }: Pick<CloudSession, "cloud" | "now">,
  plan: ScratchPlan,
  { signal, waitMs, only, onProgress, pause }: SelftestOptions,
): Promise<SelftestResult> {
  setMaxListeners(0, signal);
  const deadline = performance.now() + waitMs;
  const context: LabContext = {
    ...{ cloud, now, signal, scratch: new Scratch(cloud, plan) },
    reads: new StorageReadApi(cloud.connection),
    writes: new StorageWriteApi(cloud.connection),
    pause: pause ?? (async () => performance.now() < deadline && sleep(PAUSE_MS, true, { signal })),
  };
  const chosen = CHECKS.filter(({ id }) => only?.includes(id) ?? true);
  let done = 0;
  const check = async ({ run, ...about }: Check): Promise<CheckResult> => {
    const interrupted = notTried("The selftest was interrupted.");
    const answer = signal.aborted
      ? interrupted
      : await run(new Lab(context, about.id)).catch((error: unknown) =>
          signal.aborted ? interrupted : answerTo(error, about.kind),
        );
    onProgress?.(++done, chosen.length);
    return { ...about, ...answer };
  };
  const checks = await pMap(chosen, check, { concurrency: CHECKS_AT_ONCE });
  const [leftovers] = await Promise.all([
    context.scratch.remove(),
    Promise.allSettled([context.reads.close(), context.writes.close()]),
  ]);
  // A backup that could not be tried proves nothing.
  const isSound = ({ kind, outcome, isFault }: CheckResult): boolean =>
    kind === "roundTrip" ? outcome === "held" : !isFault;
  const ok = !signal.aborted && leftovers.length === 0 && checks.every(isSound);
  return { ok, isInterrupted: signal.aborted, checks, leftovers };
}

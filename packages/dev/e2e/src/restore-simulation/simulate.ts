import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, parseTable } from "@bqbm/core";
import { Cloud } from "@bqbm/gcp";
import {
  planPrune,
  planRestore,
  planUndo,
  type RestoreContext,
  type RestoreStatus,
  runPrune,
  runRestore,
  storeRestore,
} from "@bqbm/recovery";
import { download, planDownload, planUpload, upload } from "@bqbm/transfer/offcloud";
import { Deployment } from "../deployment.ts";
import { BOTH_POLICY, HOST } from "../estate.ts";
import { Dice } from "../simulation/dice.ts";
import { type Scenario, scenarioOf } from "./scenario.ts";
import { DAYS, definitionOf, OPERATOR, Target } from "./target.ts";

const SOURCE = "shop.sales.source";
const ROWS = DAYS.map((day, index) => ({ id: String(-1 - index), note: "restored", day }));
const PARTITIONS = DAYS.slice(0, 2);
const ONLY_SOURCE = { scope: { tableIncludeList: [SOURCE] } };
/** After its last kill, a command gets this many more runs to succeed. */
const RERUNS = 4;

export interface SeedResult {
  scenario: Scenario;
  violations: string[];
  /** How many processes died. */
  killed: number;
}

/** One backed-up and downloaded table, which each seed restores or uploads over a table of its own. */
export class RestoreSimulation {
  private runs = 0;

  private constructor(
    private readonly deployment: Deployment,
    private readonly folder: string,
  ) {}

  static async start(): Promise<RestoreSimulation> {
    const policy = { ...BOTH_POLICY, retention_keep_last: "1" };
    const deployment = await Deployment.start({
      policy,
      variables: { retention_grace_days: 0 },
      emulator: { pageSize: undefined },
    });
    const simulation = new RestoreSimulation(deployment, mkdtempSync(join(tmpdir(), "bqbm-simulation-")));
    deployment.allowGuardedTables("taxonomies/1");
    deployment.emulator.bigquery.createTable(SOURCE, definitionOf("DAY"), ROWS);
    await deployment.run(ONLY_SOURCE);
    const thresholds = { minRows: 1, pageRatio: 1, pageSize: 100, streams: 1, readApi: false };
    await download(
      deployment,
      await planDownload(deployment.cloud, { ...thresholds, table: parseTable(SOURCE), file: simulation.file }),
    );
    return simulation;
  }

  private get file(): string {
    return join(this.folder, "source.ndjson");
  }

  async close(): Promise<void> {
    rmSync(this.folder, { recursive: true });
    await this.deployment.close();
  }

  /** Seeds run one after another, since their writers move the clock. */
  async run(seed: number, overrides: Partial<Scenario> = {}): Promise<SeedResult> {
    const dice = new Dice(seed);
    const scenario = { ...scenarioOf(dice), ...overrides };
    const { bigquery, calls } = this.deployment.emulator;
    const target = new Target(this.deployment.emulator, `shop.seed${seed}_${++this.runs}`, scenario);
    const stopChecking = calls.observe(() => target.checkGuards());
    const command = await (scenario.source === "upload"
      ? this.uploader(target, scenario)
      : this.restorer(target, scenario));
    const pruning = scenario.prunes ? this.prune() : undefined;
    const stopJobFaults = this.disturbJobs(target, scenario, dice);
    let [killed, problem]: [number, string | undefined] = [0, "it never ran"];
    for (let run = 0; problem !== undefined && run < scenario.kills.length + RERUNS; run++) {
      const died = await this.asProcess(target, scenario, dice, scenario.kills[run], async (context) => {
        problem = await command.attempt(context).catch(messageOf);
      });
      killed += Number(died);
      if (died && (scenario.source !== "upload" || this.hasLeftovers(target))) problem ??= "it was killed";
      // Jobs end, writers go on and the streaming buffer empties before anyone tries again.
      if (scenario.writers > 0) target.write(dice.pick("day", DAYS));
      else this.deployment.emulator.clock.advance(10);
      if (bigquery.findTable(target.name)) bigquery.flush(target.name);
    }
    stopJobFaults();
    await pruning;
    // A restore may lose its backup to the prune. Then it must have changed nothing.
    if (problem !== undefined && !scenario.prunes) target.violations.add(`stuck: ${problem}`);
    const restored = ROWS.filter(({ day }) => scenario.write !== "partitions" || PARTITIONS.includes(day));
    await command.check(problem === undefined ? restored.map(({ id }) => id) : []);
    stopChecking();
    return { scenario, violations: [...target.violations], killed };
  }

  private hasLeftovers({ name }: Target): boolean {
    const { bigquery } = this.deployment.emulator;
    const dataset = name.slice(0, name.lastIndexOf("."));
    return bigquery
      .listTables(dataset)
      .some((id) => id !== "orders" && !bigquery.findTable(`${dataset}.${id}`)?.expirationTime);
  }

  private async restorer(target: Target, { source, write }: Scenario): Promise<Command> {
    const calm = this.contextOf(OPERATOR);
    const plan = await planRestore(calm, {
      selections: [{ source: parseTable(SOURCE), to: parseTable(target.name) }],
      from: source === "export" ? "export" : "snapshot",
      mode: write === "append" ? "append" : write === "dropped" ? "create" : "overwrite",
      partitions: write === "partitions" ? PARTITIONS : undefined,
    });
    const id = await storeRestore(calm, plan);
    let status: RestoreStatus | undefined;
    return {
      attempt: async (context) => {
        status = await runRestore(context, id);
        return status.state === "succeeded" ? undefined : (status.tables[0]?.message ?? status.state);
      },
      check: async (restored) => {
        const [outcome] = status?.tables ?? [];
        // A rollback names its snapshots in its error, and a dropped table's is no undo.
        const hasWholeUndo = outcome?.state === "restored" && outcome.round === 0 && write !== "dropped";
        target.checkEnd(restored, hasWholeUndo ? outcome.saved : undefined);
        if (!hasWholeUndo) return;
        const before = target.ids();
        const undone = await runRestore(calm, await storeRestore(calm, await planUndo(calm, id)));
        if (undone.state !== "succeeded")
          target.violations.add(`stuck: the undo: ${undone.tables.map(({ message }) => message)}`);
        target.checkUndone(before);
      },
    };
  }

  private uploader(target: Target, { write }: Scenario): Command {
    const mode = write === "append" ? "append" : "overwrite";
    const request = {
      file: this.file,
      table: parseTable(target.name),
      mode,
      activationRows: 10,
      chunkRows: 10,
    } as const;
    return {
      attempt: async (context) => void (await upload(context, await planUpload(context, request))),
      check: async (restored) => target.checkEnd(restored, undefined),
    };
  }

  /** A new backup makes the one that is being restored a prune's to delete. */
  private async prune(): Promise<void> {
    const { deployment } = this;
    await deployment.run({ ...ONLY_SOURCE, isForceRun: true });
    await runPrune(deployment, await planPrune(deployment));
  }

  /** Writers also come between a job's start and its end, where no look at the table can see them. */
  private disturbJobs(target: Target, { writers, failsCopy, write }: Scenario, dice: Dice): () => void {
    let mayFail = failsCopy;
    return this.deployment.emulator.bigquery.jobRules.add(({ caller, jobId }) => {
      if (!caller.startsWith(OPERATOR) || !jobId.includes("_publish")) return undefined;
      if (dice.chance("in a job", 2 * writers))
        target.write(dice.pick("day", DAYS), write !== "swap" && dice.chance("streams", 0.3));
      const fails = mayFail && (write !== "partitions" || jobId.includes("_p_"));
      mayFail &&= !fails;
      return { durationMs: 30, fail: fails ? { reason: "stopped" } : undefined };
    });
  }

  /** @returns Whether it died. From then on none of its calls has any effect. */
  private async asProcess(
    target: Target,
    { writers, lostReplies }: Scenario,
    dice: Dice,
    diesAt: number | undefined,
    run: (context: RestoreContext) => Promise<void>,
  ): Promise<boolean> {
    const { faults, clock } = this.deployment.emulator;
    const name = `${OPERATOR}#${++this.runs}`;
    let count = 0;
    const stop = faults.add(({ caller }) => {
      if (caller !== name) return undefined;
      if (++count > (diesAt ?? Infinity)) return { fail: { status: 503, reason: "backendError" } };
      const before = (): void => {
        // A running job ends first, or it might end in the writer's very millisecond.
        clock.advance(30);
        target.write(dice.pick("day", DAYS));
      };
      return {
        before: dice.chance("writes", writers) ? before : undefined,
        loseReply: count === diesAt || dice.chance("loses", lostReplies),
      };
    });
    await run(this.contextOf(name));
    stop();
    return count >= (diesAt ?? Infinity);
  }

  private contextOf(caller: string): RestoreContext {
    const { emulator, now } = this.deployment;
    const cloud = new Cloud({ project: HOST, caller, emulator: emulator.address, timing: { retries: 2, pauseMs: 1 } });
    return { cloud, now, pace: { perMethod: 10_000, newTables: 10_000 } };
  }
}

interface Command {
  /** One run of it. @returns Why it did not succeed. */
  attempt(context: RestoreContext): Promise<string | undefined>;
  check(restored: string[]): Promise<void>;
}

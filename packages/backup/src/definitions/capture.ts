import {
  type DatasetDefinitions,
  type DatasetRef,
  type DefinitionsState,
  type DefinitionsVersion,
  definitionChecksum,
  definitionsSummarySchema,
  definitionsVersion,
  findDefinitionLosses,
  formatGcsUri,
  type Grantable,
  type GrantsRound,
  grantablesOf,
  isoTime,
  isPermanent,
  keepsTable,
  lossDeadline,
  objectKey,
  type Policy,
  parseGcsUri,
  policyIn,
  resolveFallback,
  runTimeOf,
  SCRATCH_PREFIX,
  SNAPSHOT_NAME,
  type Unread,
  viewCensus,
  withCarriedOver,
  withRule,
} from "@bqbm/core";
import { type DefinitionsChoice, DefinitionsReader, type ListedTable, readDefinitions, unlessStatus } from "@bqbm/gcp";
import { DefinitionVersions } from "@bqbm/repository";
import type { Engine } from "../engine.ts";
import { bucketOwnerGuard } from "../export/bucket-owner.ts";
import type { CaptureContext } from "./context.ts";
import { GrantsReader } from "./grants.ts";
import { storeLosses } from "./losses.ts";
import { UnlessUnchanged } from "./unchanged.ts";
import { NOT_ALL_GRANTS, problemOf, withStableMessage } from "./unread.ts";
import type { ViewDigests } from "./view-digests.ts";

/** Our own scratch tables and snapshots come and go daily, and are no part of what a dataset is. */
export const isOwn = ({ ref, type }: ListedTable): boolean =>
  ref.table.startsWith(SCRATCH_PREFIX) || (type === "SNAPSHOT" && SNAPSHOT_NAME.test(ref.table));

export const countViews = (listed: ListedTable[]): number => listed.filter(({ type }) => type === "VIEW").length;

/** Reads a dataset's definitions, and stores them if they have changed. It can be repeated, and cut off at any line. */
export class Capturer {
  private readonly grants: GrantsReader;
  private readonly checkOwner: ReturnType<typeof bucketOwnerGuard>;

  /** @param settings Their digest. */
  constructor(
    private readonly engine: Engine,
    private readonly step: CaptureContext,
    private readonly settings: string,
    private readonly digests: ViewDigests,
  ) {
    this.grants = new GrantsReader(step.rest, step.whenIamHasRoom, step.trace, step.hasTime);
    this.checkOwner = bucketOwnerGuard(engine);
  }

  /** @returns undefined if the dataset is gone. */
  async capture(
    dataset: DatasetRef,
    state: DefinitionsState,
    given: ListedTable[] | undefined,
  ): Promise<{ isStored: boolean; problems: string[] } | undefined> {
    const { settings, repository } = this.engine;
    const { run, rest, foldersOf, trace } = this.step;
    const listed =
      given ?? (await unlessStatus(404, new DefinitionsReader(rest, dataset).listTables()))?.filter((t) => !isOwn(t));
    const last = (state.version && (await repository.definitions.read(state.version))) ?? (await this.newest(dataset));
    const read = listed && (await this.read(dataset, listed, state, last));
    if (!listed || !read) return undefined;
    const { definitions, round, unread, seals } = read;

    const fallback = await resolveFallback(settings.fallback, dataset, () => foldersOf(dataset.project));
    const policy = policyIn(fallback.policy, definitions.location);
    const now = this.engine.now();
    const until = lossDeadline(settings, policy, now);
    const present = grantablesOf(definitions.contents);
    const guards = last && (state.goneAt || lacksAny(present, last)) ? { version: last.id, until } : undefined;
    const copies = policy.export && new DefinitionVersions(this.engine.cloud, parseGcsUri(policy.export.location));
    const version = await this.store(dataset, definitions, last, copies, guards);
    const problems = [
      ...unread.map((each) => problemOf(each, dataset, settings)),
      ...(copies ? await this.copy(version, copies, policy) : []),
    ];

    const goodAt = state.checkedAt ?? last?.instant ?? "";
    const losses = findDefinitionLosses({ known: state.losses ?? [], last, goodAt, present, now, until });
    const change: DefinitionsState = {
      version: definitionsSummarySchema.parse(version),
      checkedAt: isoTime(runTimeOf(run.id)),
      cron: policy.cron,
      settings: this.settings,
      census: viewCensus(listed),
      seals,
      grants: round,
      rule: withRule(state.rule, policy, { now, graceDays: settings.retentionGraceDays }, last !== undefined),
      problems: problems.length > 0 ? problems : undefined,
      goneAt: undefined,
      missedAt: undefined,
    };
    await storeLosses(this.engine, trace, { dataset, state, losses, change });
    return { isStored: version.id !== last?.id, problems };
  }

  private async read(
    dataset: DatasetRef,
    listed: ListedTable[],
    state: DefinitionsState,
    last: DefinitionsVersion | undefined,
  ): Promise<
    | { definitions: DatasetDefinitions; round: GrantsRound; unread: Unread[]; seals: DefinitionsState["seals"] }
    | undefined
  > {
    const { run, rest, scheduled, foldersOf } = this.step;
    // Two schedulers with different exclusions must not take turns at changing the version.
    const others = await scheduled.scopesOver(dataset, () => foldersOf(dataset.project)).catch(() => []);
    const keeps = ({ name }: Grantable): boolean =>
      [run.scope, ...others].some((scope) => keepsTable(scope, { ...dataset, table: name }));
    const before = last?.definitions;
    const runTime = runTimeOf(run.id);
    const unless = new UnlessUnchanged(dataset, runTime, before, state.seals);
    const shortcuts: DefinitionsChoice = {
      readViews: async (reader, names, location) =>
        unless.views(reader, names, await this.digests.of(dataset, location, countViews(listed))),
      readRoutines: (reader, routines) => unless.routines(reader, routines),
    };
    const choice = { listed, keeps, readsGrants: () => false, ...(!run.trigger.isForceRun && shortcuts) };
    const found = await readDefinitions(rest, dataset, choice);
    if (!found) return undefined;

    const granted = new Set(before?.grants.map(objectKey));
    const known = new Set(grantablesOf(before?.contents.filter((each) => !each.isExcluded) ?? []).map(objectKey));
    const since = Date.parse(state.checkedAt ?? "");
    const rebuilt = new Set(listed.flatMap(({ ref, createdAt }) => (createdAt > since ? ref.table : [])));
    const isNew = (object: Grantable): boolean => !known.has(objectKey(object)) || rebuilt.has(object.name);
    const wasRefused = before?.unread.some(({ part }) => part === "routineGrants") === true;
    const { grants, round, ...refused } = await this.grants.read(dataset, {
      objects: grantablesOf(found.contents).filter(keeps),
      isUrgent: (object) =>
        granted.has(objectKey(object)) ||
        (before !== undefined && isNew(object)) ||
        (wasRefused && object.on === "routine"),
      round: state.grants,
      runTime,
      isForced: run.trigger.isForceRun,
    });
    const unread = [...found.unread, ...refused.unread].sort((a, b) => a.part.localeCompare(b.part));
    const noted = [
      ...unread.map(withStableMessage),
      ...(round.isFirst && refused.unread.length === 0 ? [NOT_ALL_GRANTS] : []),
    ];
    return {
      definitions: withCarriedOver({ ...found, grants, unread: noted }, before),
      round,
      unread,
      seals: unless.seals,
    };
  }

  private async newest(dataset: DatasetRef): Promise<DefinitionsVersion | undefined> {
    const { definitions } = this.engine.repository;
    for (const summary of await definitions.versionsOf(dataset)) {
      const version = await definitions.read(summary);
      if (version) return version;
    }
    return undefined;
  }

  /** @returns The version that has these definitions, and names the copy that the policy asks for. */
  private async store(
    dataset: DatasetRef,
    definitions: DatasetDefinitions,
    last: DefinitionsVersion | undefined,
    copies: DefinitionVersions | undefined,
    guards: DefinitionsVersion["guards"],
  ): Promise<DefinitionsVersion> {
    const checksum = definitionChecksum(definitions);
    const copyOf = (version: DefinitionsVersion): string | undefined =>
      copies && formatGcsUri(copies.location(version));
    const isCurrent = (version: DefinitionsVersion): boolean =>
      version.checksum === checksum && (!copies || version.copy === copyOf(version));
    if (last && isCurrent(last)) return last;
    // A try that was cut short, or another run, may have stored one that the state does not name.
    const newest = last && (await this.newest(dataset));
    if (newest && isCurrent(newest)) return newest;
    const { id: runId } = this.step.run;
    const instant = isoTime(Math.max(runTimeOf(runId), newest ? Date.parse(newest.instant) + 1 : 0));
    const fresh = definitionsVersion(dataset, { runId, instant }, definitions);
    const version = { ...fresh, copy: copyOf(fresh), guards };
    await this.engine.repository.definitions.add(version);
    return version;
  }

  /** Also puts back a copy that a lifecycle rule has deleted. @returns Why there is none, if so. */
  private async copy(version: DefinitionsVersion, copies: DefinitionVersions, policy: Policy): Promise<string[]> {
    const { bucket } = copies.location(version);
    try {
      await this.checkOwner(this.step.run.id, policy, bucket);
      const original = this.engine.repository.definitions.location(version);
      if (!(await copies.has(version, original))) await copies.adopt(version, original);
      return [];
    } catch (error) {
      if (!isPermanent(error)) throw error;
      return [`They have no copy in gs://${bucket}. ${error.message}`];
    }
  }
}

/** Whether something that a version held, or held the grants of, is gone. */
function lacksAny(present: Grantable[], { definitions: { views, routines, grants } }: DefinitionsVersion): boolean {
  const keys = new Set(present.map(objectKey));
  const held: Grantable[] = [
    ...views.map(({ name }) => ({ on: "table" as const, name })),
    ...routines.map(({ name }) => ({ on: "routine" as const, name })),
    ...grants,
  ];
  return held.some((object) => !keys.has(objectKey(object)));
}

// Looks up the access that goes with what a plan makes or replaces.
import {
  type AccessEntry,
  type DatasetRef,
  type DefinitionsVersion,
  datasetName,
  formatName,
  groupBy,
  objectKey,
  type TableRef,
  type Unread,
} from "@bqbm/core";
import { entriesOfBindings, type Securable, unlessStatus } from "@bqbm/gcp";
import pMap from "p-map";
import { LOOKUPS_AT_ONCE } from "../context.ts";
import { isWrite, type PlannedTable } from "../planned.ts";
import { avoidsSource } from "../request.ts";
import type { Search } from "../search.ts";
import { once } from "../warehouse.ts";
import { authorizedKey } from "./entries.ts";
import { type DatasetToRestore, grantableOf, securableOf } from "./facts.ts";
import type { Moves } from "./moves.ts";
import type { AccessFacts } from "./plan-access.ts";
import { isInPlace } from "./plan-datasets.ts";
import { keyOf, type PlannedDefinition } from "./planned.ts";
import { referencesOf } from "./resources.ts";
import { wasRefused } from "./saved.ts";
import { wasRestoredSince } from "./undeletes.ts";

const AT_ONCE = { concurrency: LOOKUPS_AT_ONCE };

type Line = Pick<PlannedDefinition, "kind" | "source" | "target">;
type Lookups = Pick<Search, "context" | "saved" | "edits" | "request">;

/** When a capture last saw something, and the moment before a run missed it. Both are infinite until one has. */
interface LastSeen {
  seenAt: number;
  presumedUntil: number;
}

/** What runs were refused may have been taken away long ago. */
const causeOfMade = (version: DefinitionsVersion | undefined, part: Unread["part"]): AccessFacts["cause"] =>
  version && wasRefused(version, part) ? "unsure" : "made";

const datasetOf = ({ project, dataset }: DatasetRef): DatasetRef => ({ project, dataset });

export class AccessSearch {
  private readonly lists = new Map<string, Promise<AccessEntry[] | undefined>>();

  constructor(private readonly search: Lookups) {}

  /** The entries that replacing these views and routines would end. */
  async ofReplaced(lines: PlannedDefinition[]): Promise<AccessFacts[]> {
    const replaced = lines.filter(
      ({ kind, action }) => kind !== "dataset" && (action === "overwrite" || action === "rebuild"),
    );
    const keys = new Set(replaced.map(keyOf));
    const fact = (ref: Securable, entries: AccessEntry[]): AccessFacts => {
      const { on, ...target } = ref;
      return { on, source: target, target, entries, cause: "replaced", present: [] };
    };
    const grants = await pMap(
      replaced.map(securableOf),
      async (ref) => fact(ref, (await this.live(ref)) ?? []),
      AT_ONCE,
    );
    const used = replaced.flatMap(({ before = {}, target }) =>
      referencesOf(before, target.project).map(({ ref }) => ref),
    );
    const authorizations = await pMap(
      await this.holders(
        replaced.map(({ target }) => target),
        used,
      ),
      async (holder) => {
        const ref = { ...holder, on: "dataset" } as const;
        const entries = (await this.live(ref)) ?? [];
        return fact(
          ref,
          entries.filter((entry) => keys.has(authorizedKey(entry) ?? "")),
        );
      },
      AT_ONCE,
    );
    return [...grants, ...authorizations];
  }

  /** The lists of the datasets that are restored as a whole, or made. */
  async ofDatasets(datasets: DatasetToRestore[], lines: Map<string, PlannedDefinition>): Promise<AccessFacts[]> {
    const found = await pMap(
      datasets,
      async (dataset): Promise<AccessFacts[]> => {
        const { source, target, version, present, isWhole } = dataset;
        const line = lines.get(datasetName(target));
        const isMade = line?.action === "undelete" || (line?.action === "create" && line.definition !== undefined);
        if (!version || !(present ? isWhole : isMade)) return [];
        const newest = await this.search.saved.asOf(source);
        const last = newest?.definitions.access ?? [];
        const now = present && (await this.live({ ...target, on: "dataset" }));
        if (present && !now) return [];
        const base = { on: "dataset", source, target, present: now ?? [] } as const;
        const cause = causeOfMade(newest, "access");
        const seenAt = newest && (await this.search.saved.seenAt(newest, "access"));
        const live = await this.liveSource(dataset);
        const known = live ? { entries: live } : { entries: last, seenAt };
        if (!present) return [{ ...base, cause, isNewDataset: true, ...known }];
        // An undelete has brought the members back as they last were.
        if (isMade) return [{ ...base, cause, entries: last.filter(authorizedKey), seenAt }];
        if (!isInPlace(dataset)) return [{ ...base, cause: "present", ...known }];
        // Once a run or a restore has been to a dataset that was made anew, what it lacks may have been given and taken away again.
        const { checkedAt = newest?.instant ?? "" } = await this.search.saved.state(source);
        const isMadeAnew =
          present.createdAt > Date.parse(checkedAt) &&
          !(await wasRestoredSince(this.search.context, "access", target, checkedAt));
        if (isMadeAnew) return [{ ...base, cause: "present", ...known }];
        return [{ ...base, cause: "taken", entries: version.definitions.access }];
      },
      AT_ONCE,
    );
    return found.flat();
  }

  /** The grants on the tables, views and routines that are made, and with `withAccess` on copies that are there already. */
  async ofObjects(tables: PlannedTable[], lines: PlannedDefinition[]): Promise<AccessFacts[]> {
    const isCopy = (line: Pick<PlannedTable | PlannedDefinition, "action" | "reason" | "source" | "target">): boolean =>
      !isInPlace(line) && (line.action === "overwrite" || (line.action === "skip" && line.reason === "targetExists"));
    const concerned = [
      ...tables.map(({ action, reason, source, target }) => ({
        kind: "table" as const,
        action,
        reason,
        source,
        target,
      })),
      ...lines.filter(({ kind }) => kind !== "dataset"),
    ].filter((line) => line.action === "create" || (this.search.request.withAccess && isCopy(line)));
    const found = await pMap(
      concerned,
      async (line): Promise<AccessFacts[]> => {
        const { source, target } = line;
        const object = grantableOf(line);
        const version = await this.search.saved.lastWith(source, object);
        const bindings = version && grantsIn(version).get(objectKey(object))?.[0].bindings;
        if (!bindings) return [];
        const { on } = object;
        const live = await this.liveSource(line);
        const entries = live ?? entriesOfBindings(bindings);
        const seenAt = live ? undefined : await this.search.saved.seenAt(version, `${on}Grants`);
        const present = line.action === "create" ? [] : await this.live(securableOf(line));
        return present
          ? [{ on, source, target, entries, seenAt, cause: causeOfMade(version, `${on}Grants`), present }]
          : [];
      },
      AT_ONCE,
    );
    return found.flat();
  }

  /**
   * What any dataset had authorized of the views, routines and datasets that are made, or have been undeleted. Of those
   * that are in their place already, as after someone's own UNDROP, it is only named.
   */
  async ofAuthorized(lines: PlannedDefinition[], moves: Moves): Promise<AccessFacts[]> {
    const { saved, request } = this.search;
    const datasets = lines.filter(({ kind }) => kind === "dataset");
    const actions = new Map(datasets.filter(isWrite).map(({ target, action }) => [datasetName(target), action]));
    const isBack = ({ action, reason, target }: PlannedDefinition): boolean =>
      action === "create" ||
      action === "undelete" ||
      (reason === "targetExists" && actions.get(datasetName(target)) === "undelete");
    const concerned = lines.filter((line) => isBack(line) || (line.reason === "targetExists" && isInPlace(line)));
    const used = concerned.flatMap(({ definition = {}, target }) =>
      referencesOf(definition, target.project).map(({ ref }) => ref),
    );
    const timed = await pMap(concerned, async (line) => ({ line, ...(await this.lastSeen(line)) }), AT_ONCE);
    const byKey = new Map(timed.map((each) => [keyOf({ ...each.line, target: each.line.source }), each]));
    const times = new Set(timed.flatMap(({ seenAt, presumedUntil }) => [seenAt, presumedUntil]));
    const ofHolder = async (source: DatasetRef): Promise<AccessFacts[]> => {
      const candidates: { entry: AccessEntry; line: Line; version: DefinitionsVersion }[] = [];
      const doubtful: AccessEntry[] = [];
      let cause: AccessFacts["cause"] = "made";
      for (const time of times) {
        const version = await saved.asOf(source, time);
        for (const entry of version?.definitions.access ?? []) {
          const { line, seenAt, presumedUntil } = byKey.get(authorizedKey(entry) ?? "") ?? {};
          if (version && line && time === presumedUntil && isBack(line)) {
            candidates.push({ entry, line, version });
            if (cause === "made") cause = causeOfMade(version, "access");
          } else if (line && time === seenAt && isInPlace(line)) doubtful.push(entry);
        }
      }
      if (candidates.length + doubtful.length === 0) return [];
      const target = moves.dataset(source) ?? source;
      const isMade = actions.has(datasetName(target));
      const present = await this.live({ ...target, on: "dataset" });
      if (!present && !isMade && !(await this.isThere(target))) return [];
      // While the authorized thing is there, the dataset's present list is the truth.
      const now = avoidsSource(request) ? undefined : await this.live({ ...source, on: "dataset" });
      const base = { on: "dataset", source, target, present: present ?? [] } as const;
      const standing = async ({ entry, line, version }: (typeof candidates)[number]): Promise<AccessFacts[]> => {
        const fact = { ...base, cause, entries: [entry] };
        if (now?.some((other) => authorizedKey(other) === authorizedKey(entry))) return [fact];
        if (now && (await this.liveSource(line))) return [];
        return [{ ...fact, seenAt: await saved.seenAt(version, "access") }];
      };
      return [
        ...(await pMap(candidates, standing, AT_ONCE)).flat(),
        { ...base, cause: "taken", entries: present && isInPlace(base) ? doubtful : [] },
      ];
    };
    const holders = await this.holders(
      concerned.map(({ source }) => source),
      used,
    );
    return (await pMap(holders, ofHolder, AT_ONCE)).flat();
  }

  /**
   * An authorization lapses with its view, so what counts is a list from before the view was missed. The last capture
   * that saw the view will not do: another dataset's may be days newer, and show that it was taken away.
   */
  private async lastSeen(line: Line): Promise<LastSeen> {
    const { saved } = this.search;
    const { source } = line;
    const { goneAt, missedAt, checkedAt, losses = [] } = await saved.state(source);
    const object = grantableOf(line);
    const last = source.table === undefined ? undefined : await saved.lastWith(source, object);
    const until = (missed: number, seen: string | undefined): LastSeen => ({
      seenAt: seen ? Date.parse(seen) : missed - 1,
      presumedUntil: missed - 1,
    });
    const droppedAt = last ? await saved.supersededAt(last) : Infinity;
    if (droppedAt === Infinity)
      return goneAt ? until(Date.parse(missedAt ?? goneAt), checkedAt) : until(Infinity, undefined);
    const loss = losses.findLast((each) => each.version === last?.id && objectKey(each) === objectKey(object));
    return until(loss?.missedAt ? Date.parse(loss.missedAt) : droppedAt, loss?.goodAt);
  }

  /** The datasets that may have authorized these: those that their SQL names, and any of their projects' that ever has. */
  private async holders(objects: DatasetRef[], used: TableRef[]): Promise<DatasetRef[]> {
    const { saved } = this.search;
    const projects = new Set(objects.map(({ project }) => project));
    const neighbours = (await pMap(projects, (project) => saved.datasetsIn({ project }), AT_ONCE)).flat();
    return [...groupBy([...neighbours, ...used.map(datasetOf)], datasetName).values()].map(([first]) => first);
  }

  private async isThere(dataset: DatasetRef): Promise<boolean> {
    return (await unlessStatus(403, this.search.edits.find({ ...dataset, on: "dataset" }).then(Boolean))) ?? true;
  }

  private async liveSource(line: Pick<Line, "source" | "target"> & Partial<Line>): Promise<AccessEntry[] | undefined> {
    if (isInPlace(line) || avoidsSource(this.search.request)) return undefined;
    return this.live(securableOf({ kind: line.kind ?? "dataset", target: line.source }));
  }

  /** @returns undefined if it is not there, or may not be read. */
  private live(ref: Securable): Promise<AccessEntry[] | undefined> {
    const read = async (): Promise<AccessEntry[] | undefined> =>
      (await unlessStatus(400, unlessStatus(403, this.search.edits.access(ref))))?.entries;
    return once(this.lists, `${ref.on} ${formatName(ref)}`, read);
  }
}

type Grants = DefinitionsVersion["definitions"]["grants"];
const grants = new WeakMap<DefinitionsVersion, Map<string, [Grants[number], ...Grants]>>();

function grantsIn(version: DefinitionsVersion): Map<string, [Grants[number], ...Grants]> {
  const known = grants.get(version) ?? groupBy(version.definitions.grants, objectKey);
  grants.set(version, known);
  return known;
}

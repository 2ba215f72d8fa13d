// Looks up the access that goes with what a plan makes or replaces.
import {
  type AccessEntry,
  type DatasetRef,
  type DefinitionsVersion,
  datasetName,
  formatName,
  groupBy,
  type TableRef,
} from "@bqbm/core";
import { entriesOfBindings, type Securable, unlessStatus } from "@bqbm/gcp";
import pMap from "p-map";
import { LOOKUPS_AT_ONCE } from "../context.ts";
import { isWrite, type PlannedTable } from "../planned.ts";
import { avoidsSource } from "../request.ts";
import type { Search } from "../search.ts";
import { once } from "../warehouse.ts";
import { authorizedKey } from "./entries.ts";
import { type DatasetToRestore, securableOf } from "./facts.ts";
import type { Moves } from "./moves.ts";
import type { AccessFacts } from "./plan-access.ts";
import { isInPlace } from "./plan-datasets.ts";
import { keyOf, type PlannedDefinition } from "./planned.ts";
import { referencesOf } from "./resources.ts";
import { namesIn } from "./saved.ts";
import { wasRestoredSince } from "./undeletes.ts";

const AT_ONCE = { concurrency: LOOKUPS_AT_ONCE };

type Line = Pick<PlannedDefinition, "kind" | "source" | "target">;
type Lookups = Pick<Search, "context" | "saved" | "edits" | "request">;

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
        if (!present)
          return [{ ...base, cause: "made", isNewDataset: true, entries: (await this.liveSource(dataset)) ?? last }];
        // An undelete has brought the members back as they last were.
        if (isMade) return [{ ...base, cause: "made", entries: last.filter(authorizedKey) }];
        if (!isInPlace(dataset))
          return [{ ...base, cause: "present", entries: (await this.liveSource(dataset)) ?? last }];
        // Once a run or a restore has been to a dataset that was made anew, what it lacks may have been given and taken away again.
        const { checkedAt = newest?.instant ?? "" } = await this.search.saved.state(source);
        const isMadeAnew =
          present.createdAt > Date.parse(checkedAt) &&
          !(await wasRestoredSince(this.search.context, "access", target, checkedAt));
        return [
          { ...base, cause: isMadeAnew ? "present" : "taken", entries: isMadeAnew ? last : version.definitions.access },
        ];
      },
      AT_ONCE,
    );
    return found.flat();
  }

  /** The grants on the tables, views and routines that are made. */
  async ofObjects(tables: PlannedTable[], lines: PlannedDefinition[]): Promise<AccessFacts[]> {
    const made: Line[] = [
      ...tables.flatMap(({ action, source, target }) =>
        action === "create" ? { kind: "table" as const, source, target } : [],
      ),
      ...lines.filter(({ kind, action }) => kind !== "dataset" && action === "create"),
    ];
    const found = await pMap(
      made,
      async (line): Promise<AccessFacts[]> => {
        const { source, target } = line;
        const { on } = securableOf(line);
        const version = await this.search.saved.lastWith(source, source.table ?? "");
        const bindings = version && grantsIn(version).get(`${on} ${source.table}`)?.[0].bindings;
        if (!bindings) return [];
        const entries = (await this.liveSource(line)) ?? entriesOfBindings(bindings);
        return [{ on, source, target, entries, cause: "made", present: [] }];
      },
      AT_ONCE,
    );
    return found.flat();
  }

  /** What any dataset had authorized of the views, routines and datasets that are made, or have been undeleted. */
  async ofAuthorized(lines: PlannedDefinition[], moves: Moves): Promise<AccessFacts[]> {
    const datasets = lines.filter(({ kind }) => kind === "dataset");
    const actions = new Map(datasets.filter(isWrite).map(({ target, action }) => [datasetName(target), action]));
    const isBack = ({ action, reason, target }: PlannedDefinition): boolean =>
      action === "create" ||
      action === "undelete" ||
      (reason === "targetExists" && actions.get(datasetName(target)) === "undelete");
    const made = new Map(lines.filter(isBack).map((line) => [keyOf({ ...line, target: line.source }), line]));
    const used = [...made.values()].flatMap(({ definition = {}, target }) =>
      referencesOf(definition, target.project).map(({ ref }) => ref),
    );
    const times = new Map(
      await pMap(made, async ([key, line]) => [key, await this.lastSeenAt(line)] as const, AT_ONCE),
    );
    const ofHolder = async (source: DatasetRef): Promise<AccessFacts[]> => {
      const candidates: { entry: AccessEntry; line: Line }[] = [];
      for (const time of new Set(times.values())) {
        for (const entry of (await this.search.saved.asOf(source, time))?.definitions.access ?? []) {
          const line = made.get(authorizedKey(entry) ?? "");
          if (line && times.get(authorizedKey(entry) ?? "") === time) candidates.push({ entry, line });
        }
      }
      if (candidates.length === 0) return [];
      const target = moves.dataset(source) ?? source;
      const isMade = actions.has(datasetName(target));
      const present = await this.live({ ...target, on: "dataset" });
      if (!present && !isMade && !(await this.isThere(target))) return [];
      // While the authorized thing is there, the dataset's present list is the truth.
      const now = avoidsSource(this.search.request) ? undefined : await this.live({ ...source, on: "dataset" });
      const stands = async ({ entry, line }: (typeof candidates)[number]): Promise<AccessEntry[]> =>
        !now || now.some((other) => authorizedKey(other) === authorizedKey(entry)) || !(await this.liveSource(line))
          ? [entry]
          : [];
      const entries = (await pMap(candidates, stands, AT_ONCE)).flat();
      return [{ on: "dataset", source, target, entries, cause: "made", present: present ?? [] }];
    };
    return (
      await pMap(
        await this.holders(
          [...made.values()].map(({ source }) => source),
          used,
        ),
        ofHolder,
        AT_ONCE,
      )
    ).flat();
  }

  /** An authorization lapses with its view. So what counts is the list as of the last run that saw the view. */
  private async lastSeenAt({ source, kind }: Line): Promise<number> {
    const { saved } = this.search;
    const { goneAt, checkedAt, losses = [] } = await saved.state(source);
    const { table } = source;
    const newest = await saved.asOf(source);
    if (table === undefined || (newest && namesIn(newest).has(table)))
      return goneAt && checkedAt ? Date.parse(checkedAt) : Infinity;
    const loss = losses.findLast(({ on, name }) => name === table && (on === "routine") === (kind === "routine"));
    if (loss) return Date.parse(loss.goodAt);
    const last = await saved.lastWith(source, table);
    const next = (await saved.summaries(source)).findLast(({ instant }) => instant > (last?.instant ?? ""));
    return next ? Date.parse(next.instant) - 1 : Infinity;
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
  const known = grants.get(version) ?? groupBy(version.definitions.grants, ({ on, name }) => `${on} ${name}`);
  grants.set(version, known);
  return known;
}

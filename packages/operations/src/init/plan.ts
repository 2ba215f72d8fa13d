import { formatName, groupBy, InputError, show } from "@bqbm/core";
import { IamReader } from "@bqbm/gcp";
import { type Change, changesBetween } from "../config/difference.ts";
import { type StoredVariables, settingsOf, type Variables, variablesIn } from "../config/stored.ts";
import {
  HOST_PERMISSIONS,
  type Lack,
  lacksOnBuckets,
  lacksOnProject,
  lacksOnSources,
  permissionFindings,
} from "../doctor/permissions.ts";
import type { DoctorFinding } from "../doctor/report.ts";
import { type CloudSession, notSetUp } from "../session.ts";
import { type InitStep, planDestinations } from "./destinations.ts";
import { type Host, inspectHost, requireUsableName } from "./host.ts";
import { checkNamed } from "./named.ts";
import { proposeSettings } from "./propose.ts";
import { type NamedScope, scopeName, withScope } from "./scopes.ts";
import { findSources, type SourceDataset } from "./sources.ts";

export interface InitRequest {
  /** To add to those that the settings have. */
  scopes: NamedScope[];
  /** Of the catalog. */
  location?: string;
}

export interface InitPlan {
  project: string;
  scopes: string[];
  locations: { location: string; datasets: number }[];
  steps: InitStep[];
  variables: Variables;
  stored?: StoredVariables;
  changes: Change[];
  findings: DoctorFinding[];
  /** What the plan leaves out or does not protect against. */
  notes: string[];
  /** Nothing may be done until the findings are mended. One that only a run would meet does not block. */
  isBlocked: boolean;
  /** The caller reaches every bucket of the host project. */
  hasStorageRole: boolean;
}

/** Works out what one process still needs, for the stored scopes and the named ones. It changes nothing. */
export async function planInit(session: CloudSession, request: InitRequest): Promise<InitPlan> {
  const { cloud } = session;
  const { project } = cloud.connection;
  requireUsableName(project);
  const iam = new IamReader(cloud.connection);
  session.onClose(() => iam.close());
  const onHost = await lacksOnProject(iam, project, HOST_PERMISSIONS);
  const base = {
    project,
    scopes: request.scopes.map(scopeName),
    locations: [],
    steps: [],
    variables: {},
    changes: [],
    notes: [],
  };
  const blockedBy = async (lacks: Lack[]): Promise<InitPlan> => ({
    ...base,
    findings: await permissionFindings(cloud, lacks),
    isBlocked: true,
    hasStorageRole: false,
  });
  const lacks = (permission: string): boolean => onHost.some(({ permissions }) => permissions.includes(permission));
  if (lacks("storage.buckets.list")) return blockedBy(onHost);

  const host = await inspectHost(cloud);
  const { stored } = host;
  if (!stored && request.scopes.length === 0) throw notSetUp(project);
  const before = stored ? settingsOf(variablesIn(stored)).schedulers : [];
  const schedulers = request.scopes.reduce((all, scope) => withScope(all, scope, project), before);
  const found = await findSources(session, schedulers);
  const named = await checkNamed(cloud, iam, request.scopes, found);
  if (named.lacks.length > 0) return blockedBy([...onHost, ...named.lacks]);

  const sources = found.sources.filter(({ unfitBecause }) => !unfitBecause);
  const locations = [...groupBy(sources, ({ location }) => location)]
    .map(([location, { length }]) => ({ location, datasets: length }))
    .sort((a, b) => b.datasets - a.datasets || a.location.localeCompare(b.location, "en"));
  const home = catalogLocation(host, request.location, locations[0]?.location);
  const proposal = await proposeSettings(
    cloud,
    { host, home, before, schedulers, named: request.scopes },
    found.sources,
  );
  const { settings, variables, uses, unexportable } = proposal;

  const destinations = await planDestinations(cloud, settings, host.buckets, uses);
  const own = (["catalog", "policies", "flags"] as const).map((holds) => ({ holds, bucket: settings.buckets[holds] }));
  const steps = [
    ...own
      .filter(({ bucket }) => !host.buckets.includes(bucket))
      .map(({ holds, bucket }): InitStep => ({ action: "create", holds, name: `gs://${bucket}`, location: home })),
    ...destinations.steps,
  ];
  const toCreate =
    steps.length > 0 ? onHost : onHost.filter(({ permissions }) => permissions.includes("bigquery.jobs.create"));
  const toRun = await Promise.all([
    lacksOnSources(
      cloud,
      sources.flatMap(({ someTables }) => someTables.slice(0, 1)),
    ),
    lacksOnBuckets(cloud, [
      ...own.map(({ bucket }) => bucket).filter((each) => host.buckets.includes(each)),
      ...destinations.buckets,
    ]),
  ]);
  return {
    ...base,
    locations,
    steps,
    variables,
    stored,
    changes: changesBetween(stored && variablesIn(stored), variables),
    findings: [...destinations.findings, ...(await permissionFindings(cloud, [...toCreate, ...toRun.flat()]))],
    notes: [
      ...named.notes,
      ...destinations.steps.flatMap(({ holds, action, name, location }) =>
        holds === "exports" && action === "create" && location.includes("-")
          ? `An outage of ${location} takes its backups down too. To be able to rebuild elsewhere, first create ${name} yourself, as a dual-region or multi-region bucket that covers ${location}.`
          : [],
      ),
      ...found.sources.flatMap(({ dataset, unfitBecause: why }) =>
        why ? `${formatName(dataset)} is left out: ${why}.` : [],
      ),
      ...unexportable.map(
        ({ table, column, type }) =>
          `${table} gets snapshots only: BigQuery cannot export its ${type} column "${column}".`,
      ),
      ...sharedProjectNote(project, sources),
    ],
    isBlocked: toCreate.length > 0 || destinations.findings.some(({ severity }) => severity === "fault"),
    hasStorageRole:
      steps.length > 0 && (await iam.heldOn(`projects/${project}`, ["storage.objects.create"])).length > 0,
  };
}

function catalogLocation({ catalogLocation: existing }: Host, asked: string | undefined, commonest = "US"): string {
  if (asked !== undefined && !/^[a-z][a-z0-9-]+$/i.test(asked)) {
    throw new InputError(`--location is ${show(asked)}. Write a location, such as EU or europe-west1.`);
  }
  if (existing && asked && existing.toLowerCase() !== asked.toLowerCase()) {
    throw new InputError(`The catalog is in ${existing} already, and init does not move it. Leave --location out.`);
  }
  const location = existing ?? asked ?? commonest;
  return location.includes("-") ? location.toLowerCase() : location.toUpperCase();
}

function sharedProjectNote(project: string, sources: SourceDataset[]): string[] {
  if (!sources.some(({ dataset }) => dataset.project === project)) return [];
  return [
    `${project} holds both tables and their backups. That protects against a dropped or overwritten table, but not ` +
      "against the project's deletion or suspension, or anyone who is its owner. A host project of its own does.",
  ];
}

// What Google documents that each call and job needs, and whether a set of grants gives it.

import { SCRATCH_PREFIX, STAGES } from "@bqbm/core";
import { hostBuckets } from "@bqbm/operations/doctor/access";
import type { Deployment } from "../../src/index.ts";

/** A permission, and the places of access.json at which a grant would reach its resource. */
export interface Need {
  account: string;
  permission: string;
  places: string[];
  /** An object's name or a topic's stage. Listing is a call on the bucket, so it has none. */
  name?: string;
}

const COPY_NEEDS = {
  SNAPSHOT: {
    source: ["tables.get", "tables.getData", "tables.createSnapshot", "datasets.get"],
    destination: ["tables.create", "tables.updateData"],
  },
  CLONE: { source: ["tables.get", "tables.getData"], destination: ["tables.create", "tables.updateData"] },
};

/** @param placesOf The places that reach each project, folder and destination bucket. */
export function recordNeeds(deployment: Deployment, placesOf: Record<string, string[]>) {
  const { emulator, config } = deployment;
  const { bigquery, storage } = emulator;
  const needs = new Map<string, Need>();
  const unknown = new Set<string>();
  const jobOwners = new Map<string, string>();
  const places = { ...placesOf };
  for (const [place, bucket] of Object.entries(hostBuckets(config))) places[bucket] = [place];

  function needsOf(account: string) {
    const add = (permission: string, where: string[], name?: string) => {
      const need = { account, permission, places: where, name };
      needs.set(JSON.stringify(need), need);
    };
    const at = (permission: string, key: string, name?: string) => add(permission, places[key] ?? [key], name);
    const onData = (permissions: string[], resource: string) => {
      const [project, dataset] = resource.split(".");
      // Whoever creates a dataset owns it.
      if (account === "snapshoter_gcs" && dataset?.startsWith(SCRATCH_PREFIX)) return;
      for (const permission of permissions) at(`bigquery.${permission}`, project);
    };
    const onObject = (verb: string, resource: string) => {
      const [bucket, ...path] = resource.split("/");
      at(`storage.objects.${verb}`, bucket, verb === "list" ? undefined : `${path[0]}/`);
    };
    return { add, at, onData, onObject };
  }

  function onCall(account: string, method: string, resource: string) {
    const { add, at, onData, onObject } = needsOf(account);
    const short = method.replace(/^\w+\./, "");
    switch (method) {
      case "storage.objects.get":
      case "storage.objects.list":
      case "storage.objects.delete":
        return onObject(short.split(".")[1], resource);
      case "storage.objects.insert": {
        const [bucket, ...path] = resource.split("/");
        // The tagger copes with a refusal to write a manifest twice, which the tour plays.
        const replaces = storage.findObject(bucket, path.join("/")) && !resource.endsWith("/manifest.json");
        if (replaces) onObject("delete", resource);
        return onObject("create", resource);
      }
      case "storage.buckets.get":
        return at(method, resource);
      case "pubsub.topics.publish":
        return add(
          method,
          ["topic"],
          STAGES.find((stage) => resource.endsWith(`/${config.stages[stage].topic}`)) ?? resource,
        );
      case "firestore.documents.get":
        return add("datastore.entities.get", ["firestore"]);
      case "firestore.documents.commit":
        add("datastore.entities.create", ["firestore"]);
        return add("datastore.entities.update", ["firestore"]);
      case "resourcemanager.folders.get":
      case "resourcemanager.folders.list":
      case "resourcemanager.projects.get":
      case "resourcemanager.projects.list":
        return at(method, resource.replace("projects/", ""));
      case "bigquery.datasets.get":
      case "bigquery.tables.get":
      case "bigquery.tables.list":
      case "bigquery.tables.delete":
      case "bigquery.rowAccessPolicies.list":
      case "bigquery.rowAccessPolicies.getIamPolicy":
        return onData([short], resource);
      case "bigquery.datasets.list":
        return onData(["datasets.get"], resource);
      case "bigquery.datasets.insert":
        return onData(["datasets.create"], resource);
      case "bigquery.tables.patch":
        return onData(["tables.update"], resource);
      case "bigquery.jobs.insert":
        return onData(["jobs.create"], resource);
      case "bigquery.jobs.get":
      case "bigquery.jobs.getQueryResults":
        return onData([(jobOwners.get(resource) ?? account) === account ? "jobs.create" : "jobs.get"], resource);
      default:
        unknown.add(`${account}: ${method}`);
    }
  }

  function onJob(account: string, { copy, extract, query }) {
    const { onData, onObject } = needsOf(account);
    const nameOf = ({ projectId, datasetId, tableId }) => `${projectId}.${datasetId}.${tableId}`;
    const hasRowPolicies = (name: string) => protectedTables.has(name.replace(/[@$].*/, ""));
    const read = (permissions: string[], source: string, isPast = source.includes("@")) => {
      onData(permissions, source);
      if (isPast && hasRowPolicies(source)) onData(["rowAccessPolicies.overrideTimeTravelRestrictions"], source);
    };
    if (copy && copy.operationType in COPY_NEEDS) {
      const [source, destination] = [nameOf(copy.sourceTable ?? copy.sourceTables[0]), nameOf(copy.destinationTable)];
      read(COPY_NEEDS[copy.operationType].source, source);
      onData(COPY_NEEDS[copy.operationType].destination, destination);
      if (copy.operationType === "SNAPSHOT" && copy.destinationExpirationTime) {
        for (const side of [source, destination]) onData(["tables.deleteSnapshot"], side);
      }
      if (hasRowPolicies(source)) {
        onData(["rowAccessPolicies.list", "rowAccessPolicies.getIamPolicy"], source);
        onData(["rowAccessPolicies.create", "rowAccessPolicies.setIamPolicy"], destination);
      }
    } else if (extract) {
      read(["tables.export"], nameOf(extract.sourceTable));
      for (const uri of extract.destinationUris) {
        for (const verb of ["create", "delete"]) onObject(verb, uri.slice("gs://".length));
      }
    } else if (query?.query.startsWith("SELECT")) {
      for (const [, source, rest] of query.query.matchAll(/FROM `([^`]+)`(.*)/g)) {
        if (rest.startsWith(".INFORMATION_SCHEMA.PARTITIONS")) onData(["tables.get", "tables.list"], source);
        else read(["tables.getData"], source, rest.includes("FOR SYSTEM_TIME"));
      }
    } else {
      unknown.add(`${account}: the job ${JSON.stringify({ copy, query })}`);
    }
  }

  const protectedTables = new Set<string>();
  emulator.calls.observe(({ caller, method, resource }) => {
    const account = deployment.stageOf(caller);
    if (account) onCall(account, method, resource);
    else if (caller !== "test") unknown.add(`${caller}: ${method}`);
  });
  bigquery.jobObservers.add(({ caller, projectId, jobId, configuration }) => {
    const account = deployment.stageOf(caller);
    jobOwners.set(`${projectId}.${jobId}`, account);
    onJob(account, configuration);
  });
  return { needs: () => [...needs.values()], unknown, protectedTables };
}

export function covers(access, grant, { permission, places, name }: Need): boolean {
  return (
    grant.on.some((place) => places.includes(place)) &&
    (access.customRoles[grant.role] ?? access.predefinedRoles[grant.role]).includes(permission) &&
    (!grant.prefix || name === grant.prefix) &&
    (!grant.topics || grant.topics.includes(name))
  );
}

/** The needs that no grant meets, one line each. */
export const uncovered = (access, needs: Need[]) =>
  needs
    .filter((need) => !access.grants[need.account].some((grant) => covers(access, grant, need)))
    .map(({ account, permission, places, name }) => `${account}: ${permission} on ${places[0]} ${name ?? ""}`.trim());

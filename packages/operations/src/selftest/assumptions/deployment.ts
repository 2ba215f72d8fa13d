import type { Assumption } from "../assumption.ts";
import { columns, isRefused } from "../lab.ts";

const needsAccount = (permission: string): Assumption["probe"] => ({
  needs: `a second account, without ${permission}`,
});

export const MONITORING: Assumption[] = [
  {
    id: "externalOverNothing",
    question: "Can an external table be created while its bucket is empty?",
    assumed: "Yes",
    otherwise: "The first `terraform apply` fails at those tables",
    async probe(lab): Promise<boolean> {
      const [{ uri }, name] = [await lab.freeFolder(), await lab.freeName()];
      const externalDataConfiguration = {
        sourceFormat: "NEWLINE_DELIMITED_JSON",
        sourceUris: [uri],
        hivePartitioningOptions: { mode: "CUSTOM", sourceUriPrefix: uri.replace("*", "{project:STRING}") },
      };
      return !(await isRefused(
        lab.edits.create(name, { schema: columns({ id: "INTEGER" }), externalDataConfiguration }),
      ));
    },
  },
  {
    id: "viewsSkipBlocks",
    question: "Does a view's filter on `run_id` skip the log table's other blocks?",
    assumed: "Yes; the table is clustered by that column",
    otherwise: "Each query reads all retained history",
    probe: { needs: "a log table of some gigabytes. Compare a view's billed bytes with and without the filter" },
  },
  {
    id: "spanIdKept",
    question: "Does Cloud Run keep a run id that a service logs as `spanId`?",
    assumed: "Yes, although a span id is documented as 16 hexadecimal digits",
    otherwise: "If it is dropped, the views read all retained history. If it is replaced, they show wrong run ids",
    probe: { needs: "deployed services. Look at the `spanId` of one of their log entries" },
  },
];

export const PERMISSIONS: Assumption[] = [
  {
    id: "maskedReaderRefused",
    question: "Is a reader who may see only masked values refused `tabledata.list`?",
    assumed: "Yes, so one row of a table with policy tags is listed before it is exported or downloaded",
    otherwise: "An account with only masked access would export masked values",
    probe: { needs: "a policy tag with a masking rule, and an account without datacatalog.categories.fineGrainedGet" },
  },
  {
    id: "deniedIsNotMissing",
    question: 'Is a lack of permission ever answered with "not found" for a table?',
    assumed: "No; that is a 403",
    otherwise: "Under `retention_deleted_source_days`, that many days without access would cost the table its backups",
    probe: needsAccount("bigquery.tables.get"),
  },
  {
    id: "missingObject",
    question: 'Is a missing object "not found" for a reader who may not list the bucket?',
    assumed: "No; that is a 403. So the services may list the buckets in which they look for objects",
    otherwise: "Nothing: the right to list is needless",
    probe: needsAccount("storage.objects.list"),
  },
  {
    id: "createOnlyWrite",
    question:
      "Is a create-only write to a taken name refused for lack of `storage.objects.delete`, before its precondition is tested?",
    assumed: "Yes. The tagger then lists the manifest to see that it is there",
    otherwise: "Nothing: it gets 412, and needs no listing",
    probe: needsAccount("storage.objects.delete"),
  },
  {
    id: "ownerOfScratch",
    question: "Does the owner of the scratch dataset need any other grant on it?",
    assumed: "No; its access list makes `snapshoter-gcs` the owner",
    otherwise: "Exports by partition fail with `accessDenied`",
    probe: needsAccount("bigquery.tables.create on the project"),
  },
  {
    id: "expiryNeedsDelete",
    question: "Does a snapshot with an expiry need `tables.deleteSnapshot` on the source or the destination?",
    assumed: "On both",
    otherwise: "Nothing: one of the two grants is needless",
    probe: needsAccount("bigquery.tables.deleteSnapshot"),
  },
];

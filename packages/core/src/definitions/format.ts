// What a dataset is, apart from its tables' rows. Resources keep the shape of BigQuery's REST API, less the keys that
// BigQuery sets itself, so that a property which Google adds is saved with no change here.
import { z } from "zod";
import { digest, runIdSchema } from "../ids.ts";
import { type DatasetRef, datasetName, datasetRefSchema } from "../names.ts";
import { isoTimeSchema } from "../time.ts";

const tableReferenceSchema = z.looseObject({ projectId: z.string(), datasetId: z.string(), tableId: z.string() });
const conditionSchema = z.looseObject({ expression: z.string().optional(), title: z.string().optional() });

/** One entry of a dataset's `access`, as of policy version 3. */
export const accessEntrySchema = z.looseObject({
  role: z.string().optional(),
  userByEmail: z.string().optional(),
  groupByEmail: z.string().optional(),
  domain: z.string().optional(),
  specialGroup: z.string().optional(),
  iamMember: z.string().optional(),
  condition: conditionSchema.optional(),
  view: tableReferenceSchema.optional(),
  routine: z.looseObject({ projectId: z.string(), datasetId: z.string(), routineId: z.string() }).optional(),
  dataset: z
    .looseObject({
      dataset: z.looseObject({ projectId: z.string(), datasetId: z.string() }),
      targetTypes: z.array(z.string()).optional(),
    })
    .optional(),
});
export type AccessEntry = z.infer<typeof accessEntrySchema>;

/** The types of Table resource that have no rows of their own to back up. */
export const VIEW_TYPES = ["VIEW", "MATERIALIZED_VIEW", "EXTERNAL"] as const;
export type ViewType = (typeof VIEW_TYPES)[number];
export const isViewType = (type: string): type is ViewType => VIEW_TYPES.some((each) => each === type);

/** A view, materialized view or external table. With a `tableReference`, `resource` is a body for tables.insert. */
export const viewDefinitionSchema = z.object({
  name: z.string(),
  type: z.enum(VIEW_TYPES),
  resource: z.looseObject({
    view: z.looseObject({ query: z.string().optional(), useLegacySql: z.boolean().optional() }).optional(),
    materializedView: z.looseObject({ query: z.string().optional() }).optional(),
    externalDataConfiguration: z.looseObject({}).optional(),
    expirationTime: z.string().optional(),
  }),
});
export type ViewDefinition = z.infer<typeof viewDefinitionSchema>;

/** With a `routineReference`, `resource` is a body for routines.insert. */
export const routineDefinitionSchema = z.object({
  name: z.string(),
  resource: z.looseObject({
    routineType: z.string().optional(),
    language: z.string().optional(),
    definitionBody: z.string().optional(),
  }),
});
export type RoutineDefinition = z.infer<typeof routineDefinitionSchema>;

/** The IAM policy of one routine, or of one table of any type. */
export const objectGrantsSchema = z.object({
  on: z.enum(["table", "routine"]),
  name: z.string(),
  bindings: z.array(
    z.looseObject({ role: z.string(), members: z.array(z.string()), condition: conditionSchema.optional() }),
  ),
});
export type ObjectGrants = z.infer<typeof objectGrantsSchema>;
export type Grantable = Pick<ObjectGrants, "on" | "name">;

/** Something that BigQuery refused to show. A stored version then has it as it last was seen, if it ever was. */
export const unreadSchema = z.object({
  part: z.enum(["views", "routines", "models", "access", "tableGrants", "routineGrants"]),
  /** The one that was missing, if that was the cause. */
  permission: z.string().optional(),
  message: z.string(),
});
export type Unread = z.infer<typeof unreadSchema>;

/** Every list is sorted, so equal definitions are equal as JSON. */
export const datasetDefinitionsSchema = z.object({
  location: z.string(),
  /** With `datasetReference`, `location` and `access`, a body for datasets.insert. */
  settings: z.looseObject({}),
  access: z.array(accessEntrySchema),
  views: z.array(viewDefinitionSchema),
  routines: z.array(routineDefinitionSchema),
  /** Only of the objects that have any. */
  grants: z.array(objectGrantsSchema),
  /** All that the dataset held. `type` is a table's type, ROUTINE or MODEL. The scope leaves out what `isExcluded`. */
  contents: z.array(z.object({ name: z.string(), type: z.string(), isExcluded: z.boolean().optional() })),
  unread: z.array(unreadSchema),
});
export type DatasetDefinitions = z.infer<typeof datasetDefinitionsSchema>;

/** What a listing tells of a version. */
export const definitionsSummarySchema = z.object({
  formatVersion: z.literal(1),
  id: z.string().regex(/^\w+$/),
  source: datasetRefSchema,
  runId: runIdSchema,
  /** When the dataset was read. A version holds until the next one's instant. */
  instant: isoTimeSchema,
  /** Of `definitions`. */
  checksum: z.string(),
  counts: z.object({ views: z.number(), routines: z.number(), accessEntries: z.number(), grants: z.number() }),
  /** The `gs://` address of its copy beside the exports. */
  copy: z.string().optional(),
  /** Set if something that the version before held has been dropped since: that one is kept until then. */
  guards: z.object({ version: z.string(), until: isoTimeSchema }).optional(),
});
export type DefinitionsSummary = z.infer<typeof definitionsSummarySchema>;

/** A dataset's definitions at one instant. It never changes once it is written. */
export const definitionsVersionSchema = definitionsSummarySchema.extend({ definitions: datasetDefinitionsSchema });
export type DefinitionsVersion = z.infer<typeof definitionsVersionSchema>;

/** Any JSON value with its keys in order, since BigQuery promises no order for those of a map. */
function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value);
  // As is each of a dataset's thousands of contents.
  const isFlatAndInOrder = entries.every(
    ([key, each], index) => typeof each !== "object" && (entries[index - 1]?.[0] ?? "") < key,
  );
  if (isFlatAndInOrder) return value;
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, each]) => [key, canonical(each)]));
}

/** Equal for two definitions, or two parts of them, that mean the same. */
export const definitionChecksum = (value: unknown): string => digest(canonical(value), 32);

export function definitionsVersion(
  { project, dataset }: DatasetRef,
  taken: Pick<DefinitionsSummary, "runId" | "instant">,
  definitions: DatasetDefinitions,
): DefinitionsVersion {
  const { views, routines, access, grants } = definitions;
  const source = { project, dataset };
  const checksum = definitionChecksum(definitions);
  return {
    formatVersion: 1,
    id: `def_${digest([datasetName(source), taken.instant, checksum], 16)}`,
    source,
    runId: taken.runId,
    instant: taken.instant,
    checksum,
    counts: { views: views.length, routines: routines.length, accessEntries: access.length, grants: grants.length },
    definitions,
  };
}

/** The version that held at an instant. @param versions Newest first. */
export const definitionsAsOf = <T extends DefinitionsSummary>(versions: T[], instant: number): T | undefined =>
  versions.find((version) => Date.parse(version.instant) <= instant);

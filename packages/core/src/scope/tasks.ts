import { z } from "zod";
import { SCRATCH_PREFIX } from "../backup/places.ts";
import { datasetRefSchema, formatName, type TableRef, tableRefSchema } from "../names.ts";
import type { CompiledScope } from "./compile.ts";

export const taskProgressSchema = z.object({ pageToken: z.string().optional(), failures: z.number().int().optional() });

/** One page of one of the listings that find a scope's tables. */
export const scopeTaskSchema = z.discriminatedUnion("kind", [
  taskProgressSchema.extend({ kind: z.literal("subfolders"), folder: z.string() }),
  taskProgressSchema.extend({ kind: z.literal("projects"), folder: z.string() }),
  taskProgressSchema.extend({ kind: z.literal("datasets"), project: z.string() }),
  taskProgressSchema.extend({
    kind: z.literal("tables"),
    dataset: datasetRefSchema,
    location: z.string().optional(),
    /** Of the pages before this one. */
    census: z.number().optional(),
  }),
  taskProgressSchema.extend({ kind: z.literal("table"), table: tableRefSchema }),
]);
export type ScopeTask = z.infer<typeof scopeTaskSchema>;

export const folderTasks = (folder: string): ScopeTask[] => [
  { kind: "projects", folder },
  { kind: "subfolders", folder },
];

export function firstTasks(scope: CompiledScope): ScopeTask[] {
  const { folders, projects, datasets, tables } = scope.roots;
  return [
    ...folders.flatMap(folderTasks),
    ...projects
      .filter((project) => !scope.excludesProject(project))
      .map((project): ScopeTask => ({ kind: "datasets", project })),
    ...datasets
      .filter((dataset) => !scope.excludesDataset(dataset))
      .map((dataset): ScopeTask => ({ kind: "tables", dataset })),
    ...tables.filter((table) => !scope.excludesTable(table)).map((table): ScopeTask => ({ kind: "table", table })),
  ];
}

/** Whether a table that was found in one of a scope's datasets belongs to the scope. */
export const keepsTable = (scope: CompiledScope, table: TableRef): boolean =>
  !scope.excludesTable(table) && !table.table.startsWith(SCRATCH_PREFIX);

/** What stays unseen if the task fails. */
export function entityOfTask(task: ScopeTask): string {
  switch (task.kind) {
    case "subfolders":
    case "projects":
      return `folders/${task.folder}`;
    case "datasets":
      return task.project;
    case "tables":
      return formatName(task.dataset);
    case "table":
      return formatName(task.table);
  }
}

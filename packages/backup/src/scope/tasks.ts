import {
  datasetRefSchema,
  entityOfTask,
  formatName,
  runIdSchema,
  scopeTaskSchema,
  taskProgressSchema,
} from "@bqbm/core";
import { z } from "zod";

/** One page of one listing. All that is left of a run is a list of these. */
const taskSchema = z.discriminatedUnion("kind", [
  taskProgressSchema.extend({ kind: z.literal("staged") }),
  taskProgressSchema.extend({ kind: z.literal("losses"), dataset: datasetRefSchema }),
  taskProgressSchema.extend({
    kind: z.literal("definitions"),
    dataset: datasetRefSchema,
    views: z.number().optional(),
  }),
  /** Comes after all others of its step, and finds the `losses` tasks of the datasets that they have not met. */
  taskProgressSchema.extend({ kind: z.literal("unmet") }),
  scopeTaskSchema,
]);
export type Task = z.infer<typeof taskSchema>;

/** What a dispatcher could not finish, sent to its own topic. */
export const remainderSchema = z.object({
  kind: z.literal("remainder"),
  runId: runIdSchema,
  /** Names this part of the run's listing in the log. */
  part: z.string(),
  trigger: z.unknown(),
  /** The run's triggers before this one, whose tables it leaves to them. */
  earlier: z.array(z.unknown()).optional(),
  tasks: z.array(taskSchema),
});
export type Remainder = z.infer<typeof remainderSchema>;

/** What goes unprotected if the task fails. */
export const entityOf = (task: Task): string => {
  if (task.kind === "definitions") return `definitions of ${formatName(task.dataset)}`;
  if (task.kind === "losses") return formatName(task.dataset);
  return task.kind === "staged" ? "staged requests" : task.kind === "unmet" ? "dropped datasets" : entityOfTask(task);
};

import { z } from "zod";
import type { Binding } from "../host/iam.ts";
import { validate } from "../host/validate.ts";
import { type DatasetRef, datasetName } from "./datasets.ts";
import { bigQueryError } from "./errors.ts";
import type { Warehouse } from "./warehouse.ts";

export interface RoutineRef extends DatasetRef {
  routineId: string;
}

/** The REST StandardSqlDataType. */
export interface DataType {
  typeKind: string;
  arrayElementType?: DataType;
  structType?: { fields: { name?: string; type: DataType }[] };
}

const dataType = z.custom<DataType>((value) => typeof (value as DataType | null)?.typeKind === "string");
const opaque = z.record(z.string(), z.unknown()).optional();

const definitionSchema = z.object({
  routineType: z.enum(["SCALAR_FUNCTION", "PROCEDURE", "TABLE_VALUED_FUNCTION", "AGGREGATE_FUNCTION"]),
  language: z.enum(["SQL", "JAVASCRIPT", "PYTHON", "JAVA", "SCALA"]).default("SQL"),
  arguments: z.array(z.looseObject({ name: z.string().optional(), dataType: dataType.optional() })).optional(),
  returnType: dataType.optional(),
  returnTableType: opaque,
  importedLibraries: z.array(z.string()).optional(),
  definitionBody: z.string().min(1),
  description: z.string().optional(),
  determinismLevel: z.string().optional(),
  strictMode: z.boolean().optional(),
  dataGovernanceType: z.string().optional(),
  securityMode: z.string().optional(),
});

/** The writable part of the REST Routine resource. */
export type RoutineInput = z.input<typeof definitionSchema>;
export type RoutineDefinition = z.output<typeof definitionSchema>;

export interface Routine {
  createdAt: number;
  modifiedAt: number;
  definition: RoutineDefinition;
  bindings?: Binding[];
}

export const routineName = (ref: RoutineRef): string => `${datasetName(ref)}.${ref.routineId}`;

export function parseRoutine(input: unknown): RoutineDefinition {
  const definition = validate(definitionSchema, input);
  if (definition.language === "JAVASCRIPT" && !definition.returnType) {
    throw bigQueryError("invalid", "A JavaScript function needs a return type.");
  }
  return definition;
}

export function findRoutine({ datasets }: Warehouse, ref: RoutineRef): Routine | undefined {
  return datasets.find(ref)?.routines.get(ref.routineId);
}

export function getRoutine({ datasets }: Warehouse, ref: RoutineRef): Routine {
  const routine = datasets.get(ref).routines.get(ref.routineId);
  if (!routine) throw bigQueryError("notFound", `Not found: Routine ${routineName(ref)}`);
  return routine;
}

export function createRoutine(warehouse: Warehouse, ref: RoutineRef, definition: RoutineDefinition): Routine {
  if (!/^\w{1,256}$/.test(ref.routineId)) throw bigQueryError("invalid", `Invalid routine ID "${ref.routineId}".`);
  if (findRoutine(warehouse, ref)) throw bigQueryError("duplicate", `Already Exists: Routine ${routineName(ref)}`);
  const now = warehouse.now();
  return storeRoutine(warehouse, ref, { createdAt: now, modifiedAt: now, definition });
}

export function updateRoutine(warehouse: Warehouse, ref: RoutineRef, definition: RoutineDefinition): Routine {
  const routine = { ...getRoutine(warehouse, ref), definition, modifiedAt: warehouse.now() };
  warehouse.datasets.revokeAuthorizations(ref);
  return storeRoutine(warehouse, ref, routine);
}

export function storeRoutine({ datasets }: Warehouse, ref: RoutineRef, routine: Routine): Routine {
  datasets.get(ref).routines.set(ref.routineId, routine);
  datasets.changed();
  return routine;
}

export function deleteRoutine(warehouse: Warehouse, ref: RoutineRef): void {
  getRoutine(warehouse, ref);
  warehouse.datasets.get(ref).routines.delete(ref.routineId);
  warehouse.datasets.revokeAuthorizations(ref);
  warehouse.datasets.changed();
}

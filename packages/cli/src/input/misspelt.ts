import { type NameScope, Refusal } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";

/** For `catch`: turns "not found" into "no such name; did you mean" where nothing ever had that name. */
export const orMisspelt =
  (cloud: Cloud, name: NameScope) =>
  async (error: unknown): Promise<never> => {
    if (error instanceof Refusal && /^(table|dataset)NotFound$/.test(error.reason)) {
      const { requireKnownName } = await import("@bqbm/recovery");
      await requireKnownName(cloud, name, "table");
    }
    throw error;
  };

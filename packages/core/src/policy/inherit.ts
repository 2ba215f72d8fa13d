// `inherit: true`: a policy takes the fields that it leaves out from the next broader one.
import type { Problem } from "../input/problems.ts";
import { hasCountOrAgeRule } from "../retention/rule.ts";
import { policyFields } from "./fields.ts";
import { type PolicyResult, parseSharedFields } from "./file.ts";
import type { Policy } from "./policy.ts";
import { type GivenFields, isSwitchedOff } from "./read.ts";

/**
 * The policy that several make together. A field that one's method or format does not use is still handed down.
 * @param layers Narrowest first. All but the last inherit.
 */
export function mergeLayers(layers: { given: GivenFields }[]): PolicyResult {
  const fields: GivenFields = {};
  for (const { given } of layers.toReversed()) Object.assign(fields, given);
  const kept = Object.entries(fields).filter(([name, value]) => !isSwitchedOff(name, value));
  return parseSharedFields(Object.fromEntries(kept));
}

/** For each field of a merged policy, the layer that gave it. A field with a built-in default may have none. */
export function layerOfEachField<Layer extends { given: GivenFields }>(
  policy: Policy,
  layers: Layer[],
): Map<string, Layer> {
  return new Map(
    Object.keys(policyFields(policy)).flatMap((name) => {
      const layer = layers.find(({ given }) => name in given);
      return layer ? [[name, layer] as const] : [];
    }),
  );
}

/** Warnings about an inheriting policy's own fields, which what it inherits leaves without effect. */
export function idleFields(given: GivenFields, policy: Policy): Problem[] {
  const fields = policyFields(policy);
  return Object.entries(given).flatMap(([path, value]): Problem[] => {
    if (path === "bq_snapshot_expiration_days" && policy.snapshot && hasCountOrAgeRule(policy.retention)) {
      const message = 'has no effect under a retention rule. Change the retention fields, or set them to "none".';
      return [{ path, message }];
    }
    if (path in fields || !/^(?:bq|gcs)_/.test(path) || /^false$/i.test(String(value))) return [];
    const choice = [fields.backup_method, fields.gcs_snapshot_format].filter(Boolean).join(", ");
    return [{ path, message: `has no effect with ${choice}. Set backup_method or gcs_snapshot_format too.` }];
  });
}

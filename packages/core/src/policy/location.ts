// `{location}` in a destination's name, so that one policy serves tables in every location.
import { InputError } from "../errors.ts";
import { show } from "../input/problems.ts";
import type { Policy } from "./policy.ts";

export const LOCATION_PLACEHOLDER = "{location}";

/** `{Location}`, `{region}`, `${location}`, `{{ location }}`, `<location>`, `$LOCATION` and the like. */
const NEAR_MISS = /[$%{<]\s*(?:loc[a-z]*|region)\s*[}>%]|[${](?:location|region)|(?:location|region)\}/i;
/** `us`, `europe-west1`, `aws-us-east-1`. */
const ANY_LOCATION = String.raw`(us|eu|[a-z]+(?:[-_][a-z]+)+[-_]?\d*)`;

export const hasPlaceholder = (place: string): boolean => place.includes(LOCATION_PLACEHOLDER);

/** A dataset's name or a `gs://` folder, for tables in one location. */
export function placeIn(place: string, location: string): string {
  const name = location.toLowerCase();
  return place.replaceAll(LOCATION_PLACEHOLDER, place.startsWith("gs://") ? name : name.replaceAll("-", "_"));
}

/** The policy for a table in one location, such as `EU` or `us-east4`: its destinations have their real names. */
export function policyIn(policy: Policy, location: string): Policy {
  const { snapshot, export: exported } = policy;
  return {
    ...policy,
    ...(snapshot && { snapshot: { ...snapshot, dataset: placeIn(snapshot.dataset, location) } }),
    ...(exported && { export: { ...exported, location: placeIn(exported.location, location) } }),
  };
}

/** The location for which `placeIn` gives this name, if there is one. */
export function locationNamedBy(place: string, name: string): string | undefined {
  const parts = place.split(LOCATION_PLACEHOLDER);
  const length = (name.length - parts.join("").length) / (parts.length - 1);
  const start = parts[0]?.length ?? 0;
  const location = name.slice(start, start + length).replaceAll("_", "-");
  return new RegExp(`^${ANY_LOCATION}$`).test(location) && placeIn(place, location) === name ? location : undefined;
}

/**
 * A name that stands for all that a typed one can become, to check in its place.
 * @throws InputError for a misspelt placeholder, which would otherwise become part of a folder's name.
 */
export function sampleOf(typed: string): string {
  const sample = typed.replaceAll(LOCATION_PLACEHOLDER, "us");
  // Only a folder inside a bucket may have braces of its own.
  const name = sample.replace(/^(gs:\/\/[^/]*).*/s, "$1");
  if (!NEAR_MISS.test(sample) && !/[${]\{location\}|\{location\}\}/.test(typed) && !/[{}]/.test(name)) return sample;
  throw new InputError(
    `is ${show(typed)}. The only placeholder is {location}: in lower case, in single braces, without $ or spaces.`,
  );
}

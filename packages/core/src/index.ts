export * from "./backup/applied-policy.ts";
export * from "./backup/change.ts";
export * from "./backup/damage.ts";
export * from "./backup/destination-faults.ts";
export * from "./backup/fitness.ts";
export * from "./backup/instant.ts";
export * from "./backup/messages.ts";
export * from "./backup/notes.ts";
export * from "./backup/partitions.ts";
export * from "./backup/places.ts";
export * from "./backup/record.ts";
export * from "./backup/staging.ts";
export * from "./backup/state.ts";
export * from "./backup/unchanged.ts";
export * from "./collections.ts";
export { AUTOLOADER, type AutoloadSettings, autoloadSettings } from "./config/autoload.ts";
export * from "./config/config.ts";
export type { Scheduler } from "./config/schedulers.ts";
export * from "./config/settings.ts";
export { STAGES, type Stage, type StageConfig } from "./config/variables.ts";
export { nextFireTime } from "./cron/next.ts";
export * from "./definition.ts";
export * from "./definitions/carry-over.ts";
export * from "./definitions/changes.ts";
export * from "./definitions/erasure.ts";
export * from "./definitions/format.ts";
export * from "./definitions/grants.ts";
export * from "./definitions/losses.ts";
export * from "./definitions/retention.ts";
export * from "./definitions/seal.ts";
export * from "./definitions/state.ts";
export * from "./errors.ts";
export * from "./ids.ts";
export { parseInstant } from "./input/instant.ts";
export { decodeText, hasMoreValuesThan } from "./input/json.ts";
export { didYouMean, formatProblems, nearestName, type Problem, show } from "./input/problems.ts";
export * from "./loss/describe.ts";
export * from "./loss/families.ts";
export * from "./loss/find.ts";
export * from "./loss/guard.ts";
export * from "./loss/loss.ts";
export { countedAt, isHalved, rowsOf } from "./loss/shrinkage.ts";
export { expiringRows, type SourceLife } from "./loss/source-life.ts";
export * from "./names.ts";
export { advisePolicy, regionLimits } from "./policy/advice.ts";
export {
  bucketPart,
  checkDestinations,
  isGuessedPlace,
  needsLocation,
  operatorPlaces,
  projectsThatMustHold,
  storageProjectsOf,
} from "./policy/destinations.ts";
export {
  type FallbackPolicy,
  fallbackPolicies,
  type Layer,
  layersOf,
  type ResolvedFallback,
  resolveFallback,
} from "./policy/fallback.ts";
export { POLICY_FIELD_NAMES, type PolicyFields, policyFields } from "./policy/fields.ts";
export * from "./policy/file.ts";
export { idleFields, layerOfEachField, mergeLayers } from "./policy/inherit.ts";
export { hasPlaceholder, LOCATION_PLACEHOLDER, locationNamedBy, placeIn, policyIn } from "./policy/location.ts";
export * from "./policy/policy.ts";
export * from "./retention/decide.ts";
export * from "./retention/expiry.ts";
export * from "./retention/history.ts";
export { describeRetention, hasCountOrAgeRule, type Retention } from "./retention/rule.ts";
export * from "./run/events.ts";
export * from "./run/log-format.ts";
export * from "./run/report.ts";
export * from "./run/tally.ts";
export * from "./run/trace.ts";
export * from "./scope/compile.ts";
export * from "./scope/coverage.ts";
export { parseFolder } from "./scope/folder.ts";
export * from "./scope/schedulers.ts";
export * from "./scope/tasks.ts";
export { formatPayload, formatTrigger, parseTrigger, type Scope, type Trigger } from "./scope/trigger.ts";
export * from "./time.ts";
export * from "./vault/rules.ts";
export * from "./writing/formats.ts";
export * from "./writing/layout.ts";
export * from "./writing/overwrite.ts";
export * from "./writing/partitions.ts";
export * from "./writing/slices.ts";

import {
  type Config,
  formatGcsUri,
  formatProblems,
  InputError,
  parseSettingsFile,
  type Settings,
  settingsLocation,
} from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";

export interface StoredSettings {
  settings: Settings;
  /** Terraform's variables. Absent where no services are deployed. */
  config?: Config;
}

/**
 * Terraform's settings, or else those of `bqbm init`.
 * @throws InputError listing every problem in them.
 */
export async function findSettings(cloud: Cloud): Promise<StoredSettings | undefined> {
  const config = await cloud.findConfig();
  if (config) return { settings: config, config };
  const location = settingsLocation(cloud.connection.project);
  const stored = await cloud.storage.read(location);
  if (!stored) return undefined;
  const result = parseSettingsFile(stored.bytes);
  if (!result.ok) throw new InputError(`${formatGcsUri(location)} has problems:\n${formatProblems(result.problems)}`);
  return { settings: result.config };
}

// The settings as their author wrote them, for the commands that show or change them.
import {
  configLocation,
  decodeText,
  formatGcsUri,
  formatProblems,
  InputError,
  messageOf,
  parseSettings,
  parseSettingsFile,
  Refusal,
  type Settings,
  settingsLocation,
} from "@bqbm/core";
import { ABSENT, type Cloud } from "@bqbm/gcp";
import { AuditLog, whoActs } from "@bqbm/repository";
import { changeLine, changesBetween } from "./difference.ts";

/** In the shape of a .tfvars.json file. */
export type Variables = Record<string, unknown>;

export interface StoredVariables {
  owner: "terraform" | "bqbm";
  uri: string;
  /** Not yet validated, so that broken settings can be read and replaced. */
  text: string;
  generation: string;
}

/** Terraform's variables, or else those that `init` and `config set` store. */
export async function findVariables(cloud: Cloud): Promise<StoredVariables | undefined> {
  const { project } = cloud.connection;
  for (const [owner, location] of [
    ["terraform", configLocation(project)],
    ["bqbm", settingsLocation(project)],
  ] as const) {
    const stored = await cloud.storage.read(location);
    if (stored)
      return { owner, uri: formatGcsUri(location), text: decodeText(stored.bytes), generation: stored.generation };
  }
  return undefined;
}

export function variablesIn({ text, uri }: StoredVariables): Variables {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${uri} is not JSON (${messageOf(error)}). Replace it: bqbm config set FILE`);
  }
}

/** @throws InputError listing every problem. */
export function settingsOf(variables: Variables): Settings {
  const result = parseSettings(variables);
  if (result.ok) return result.config;
  throw new InputError(`The settings have problems:\n${formatProblems(result.problems)}`);
}

export function refuseDeployment(stored: StoredVariables | undefined): void {
  if (stored?.owner !== "terraform") return;
  throw new InputError(
    `Nothing was changed: Terraform keeps this project's settings, in ${stored.uri}. Edit schedulers or ` +
      "fallback_policy in your tfvars file and run terraform apply. `bqbm doctor` names any missing destination.",
  );
}

/** Replaces the settings, unless someone has changed them since `before` was read, and records who did. */
export async function storeVariables(
  cloud: Cloud,
  variables: Variables,
  before?: StoredVariables,
  reason?: string,
): Promise<void> {
  const isWhole = before && parseSettingsFile(Buffer.from(before.text)).ok;
  const items = changesBetween(isWhole ? variablesIn(before) : {}, variables).map((change) =>
    changeLine(change).trim(),
  );
  await new AuditLog(cloud, settingsLocation(cloud.connection.project).bucket).around(
    { action: "settings", by: await whoActs(cloud), what: "Change the settings", reason, items },
    () => writeVariables(cloud, variables, before),
    () => "Done.",
  );
}

async function writeVariables(cloud: Cloud, variables: Variables, before?: StoredVariables): Promise<void> {
  const text = `${JSON.stringify(variables, null, 2)}\n`;
  const location = settingsLocation(cloud.connection.project);
  if (await cloud.storage.writeJson(location, text, before?.generation ?? ABSENT)) return;
  // The write may have been ours, and its reply lost.
  if ((await cloud.storage.read(location))?.bytes.toString() === text) return;
  throw new Refusal("conflict", "Someone else has just changed the settings, and theirs stay. Run the command again.");
}

// The services' grants on projects and folders, against access.json.
import { type Config, groupBy, STAGES } from "@bqbm/core";
import { CALLS_AT_ONCE } from "@bqbm/recovery";
import pMap from "p-map";
import { bareRole, defaultAccounts, type Expected, grantsAt } from "./access.ts";
import { bindingCommand, type HeldRole, isSameGrant, type Policies } from "./bindings.ts";
import { type DeployedCheckup, idOf, isFolder } from "./context.ts";
import type { Use } from "./estate.ts";
import { type GrantPlace, grantPlacesOf } from "./places.ts";
import { command } from "./report.ts";

const SCRIPTS: Record<string, string> = {
  dataFolder: "prepare_data_folders.sh",
  dataProject: "prepare_data_projects.sh",
  storageProject: "prepare_backup_storage_projects.sh",
  operationProject: "prepare_backup_operation_projects.sh",
};

/** The manual asks for this one where tables have policy tags. */
const EXTRA_ROLES = ["roles/datacatalog.categoryFineGrainedReader"];

export async function checkGrants(checkup: DeployedCheckup, policies: Policies, uses: Use[]): Promise<void> {
  const { config, ancestorsOf } = checkup;
  const options = { concurrency: CALLS_AT_ONCE };
  const sources = [...new Set(uses.map(({ source }) => `projects/${source.project}`))];
  const configured: GrantPlace[] = [
    ...grantPlacesOf(config, [...new Set(uses.map(({ policy }) => policy))]),
    // A project below a data folder may have been prepared on its own as well.
    ...sources.map((resource) => ({ resource, place: "dataProject", accounts: [] })),
    ...["firestore", "hostProject"].map((place) => ({ resource: `projects/${config.project}`, place, accounts: [] })),
  ];
  const topFolders = await pMap(
    sources,
    async (source): Promise<GrantPlace[]> => {
      const resource = (await ancestorsOf(source))?.findLast(isFolder);
      const accounts = config.fallback.overrides.folder.size > 0 ? defaultAccounts(config) : [];
      return resource ? [{ resource, place: "topFolder", accounts }] : [];
    },
    options,
  );
  const groups = groupBy([...configured, ...topFolders.flat()], ({ resource, place }) => `${resource} ${place}`);
  const places = [...groups.values()].map((group) => ({
    ...group[0],
    accounts: defaultAccounts(config).filter((account) => group.some(({ accounts }) => accounts.includes(account))),
  }));
  await pMap(places, (place) => reportMissing(checkup, policies, place), options);
  await reportTooWide(checkup, policies, places);
}

async function reportMissing(
  { config, report }: DeployedCheckup,
  policies: Policies,
  where: GrantPlace,
): Promise<void> {
  const { resource, place, accounts } = where;
  if (!(await policies.heldOn(resource))) return;
  const { held, isWhole } = await policies.inheritedBy(resource);
  const missing = grantsAt(config, place, accounts).filter((grant) => !held.some((each) => isSameGrant(each, grant)));
  if (missing.length === 0) return;
  const script = SCRIPTS[place];
  report.add({
    severity: isWhole ? "fault" : "warning",
    reason: "grantMissing",
    subject: resource,
    message: lacking(missing) + (isWhole ? "" : " It may come from a level above, which could not be read."),
    fix: script
      ? `${accountVariables(config)} ${command(`./scripts/${script}`, idOf(resource))}`
      : missing.map(({ member, role }) => bindingCommand("add", { resource, member, role })).join(" && "),
  });
}

export const lacking = (missing: Expected[]): string =>
  [...groupBy(missing, ({ account }) => account)]
    .map(([account, grants]) => `${account} lacks ${grants.map(({ role }) => role).join(" and ")}.`)
    .join(" ");

/** The scripts work out an account's email themselves, unless it was renamed. */
function accountVariables({ project, stages, isUpkeepOn }: Config): string {
  const renamed = STAGES.filter(
    (stage) => stages[stage].accountEmail !== `${stage.replace("_", "-")}@${project}.iam.gserviceaccount.com`,
  );
  const variables = renamed.map((stage) => `SA_${stage.toUpperCase()}_EMAIL=${stages[stage].accountEmail}`);
  return [`PROJECT_ID=${project}`, ...variables, ...(isUpkeepOn ? [] : ["UPKEEP=false"])].join(" ");
}

/** A service may hold a role where access.json gives it, or above such a place. */
async function reportTooWide(checkup: DeployedCheckup, policies: Policies, places: GrantPlace[]): Promise<void> {
  const { config, report, ancestorsOf } = checkup;
  const allowed = new Map<string, Set<string>>();
  for (const { resource, place } of places) {
    const ancestors = (await ancestorsOf(resource)) ?? [];
    for (const level of [resource, ...ancestors]) {
      const kinds = place === "dataProject" && level !== resource ? [place, "dataFolder"] : [place];
      const roles = allowed.get(level) ?? new Set();
      for (const { member, role } of kinds.flatMap((kind) => grantsAt(config, kind))) roles.add(`${member} ${role}`);
      allowed.set(level, roles);
    }
  }
  const accountOf = ({ member }: HeldRole): string | undefined =>
    STAGES.find((stage) => member === `serviceAccount:${config.stages[stage].accountEmail}`);
  for (const [resource, roles] of allowed) {
    const extra = ((await policies.heldOn(resource)) ?? []).filter(
      (held) =>
        accountOf(held) && !roles.has(`${held.member} ${bareRole(held.role)}`) && !EXTRA_ROLES.includes(held.role),
    );
    for (const held of extra) {
      report.add({
        severity: "warning",
        reason: "grantTooWide",
        subject: resource,
        message: `${accountOf(held)} holds ${held.role}, which it does not need. Make any missing grants first.`,
        fix: bindingCommand("remove", held),
      });
    }
  }
}

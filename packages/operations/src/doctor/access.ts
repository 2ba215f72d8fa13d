// terraform/access.json, which Terraform and the scripts make their grants from.
import { type Config, STAGES, type Stage } from "@bqbm/core";
import access from "../../../../terraform/access.json" with { type: "json" };

export interface Grant {
  on: string[];
  role: string;
  prefix?: string;
  topics?: string[];
}

export interface Access {
  predefinedRoles: Record<string, string[]>;
  customRoles: Record<string, string[]>;
  grants: Record<string, Grant[]>;
}

export const ACCESS: Access = access;

export const hostBuckets = ({ buckets }: Config): Record<string, string> => ({
  catalogBucket: buckets.catalog,
  policiesBucket: buckets.policies,
  flagsBucket: buckets.flags,
});

export const exportSinkName = ({ applicationName, project }: Config): string => `${applicationName}_exports_${project}`;

/** The deployment's own accounts, by their names in access.json. */
export function accountEmails(config: Config): Record<string, string | undefined> {
  const services = STAGES.map((stage) => [stage, config.stages[stage].accountEmail]);
  // Terraform names the account of each scheduled job after the job.
  const jobs = Object.keys(ACCESS.grants).map((job) => [
    job,
    config.stages.tagger.accountEmail.replace(/.*@/, `bqbm-${job}@`),
  ]);
  return {
    ...Object.fromEntries([...jobs, ...services]),
    autoloader: config.autoload && config.stages.tagger.accountEmail.replace(/.*@/, "autoloader@"),
    terraform: config.terraformAccount,
  };
}

/** An account that a deployment has without being asked for it. */
export type Account = Stage | "upkeep";

export const defaultAccounts = ({ isUpkeepOn }: Config): Account[] =>
  isUpkeepOn ? [...STAGES, "upkeep"] : [...STAGES];

/** One role for one account. A custom role goes by its bare name, wherever it is defined. */
export interface Expected {
  account: string;
  member: string;
  role: string;
  /** The expression of its condition. */
  condition?: string;
}

/** What the accounts are given at one of access.json's places. */
export function grantsAt(config: Config, place: string, accounts?: readonly Account[]): Expected[] {
  const emails = accountEmails(config);
  return (accounts ?? Object.keys(emails)).flatMap((account) =>
    (ACCESS.grants[account] ?? [])
      .filter(({ on }) => emails[account] && on.includes(place))
      .map(({ role, prefix }) => ({
        account,
        member: `serviceAccount:${emails[account]}`,
        role,
        condition: prefix && underPrefix(hostBuckets(config)[place] ?? "", prefix),
      })),
  );
}

export const underPrefix = (bucket: string, prefix: string): string =>
  `resource.name.startsWith("projects/_/buckets/${bucket}/objects/${prefix}")`;

/** "projects/p/roles/bqbmJobReader" gives "bqbmJobReader". */
export const bareRole = (role: string): string => role.replace(/^(projects|organizations)\/[^/]+\/roles\//, "");

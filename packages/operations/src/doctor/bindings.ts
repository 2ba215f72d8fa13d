import type { Binding } from "@bqbm/gcp";
import pMemoize from "p-memoize";
import { bareRole, type Expected } from "./access.ts";
import { type Checkup, idOf } from "./context.ts";
import { command } from "./report.ts";

/** One member's role on "gs://BUCKET", a project, a folder or an organisation. */
export interface HeldRole extends Omit<Binding, "members"> {
  resource: string;
  member: string;
}

export interface Policies {
  /** Undefined if the policy may not be read. */
  heldOn(resource: string): Promise<HeldRole[] | undefined>;
  /** On a project or folder and above it. `isWhole` is false if a level could not be read. */
  inheritedBy(resource: string): Promise<{ held: HeldRole[]; isWhole: boolean }>;
}

/** Reads each IAM policy once. */
export function policiesOf({ cloud, iam, report, ancestorsOf }: Checkup): Policies {
  const heldOn = pMemoize((resource: string) =>
    report.attempt(`the grants on ${resource}`, async () => {
      const bucket = /^gs:\/\/(.*)/.exec(resource)?.[1];
      const bindings = await (bucket ? cloud.storage.bindingsOn(bucket) : iam.bindingsOn(resource));
      return bindings.flatMap(({ members, ...binding }) => members.map((member) => ({ ...binding, resource, member })));
    }),
  );
  return {
    heldOn,
    async inheritedBy(resource: string): ReturnType<Policies["inheritedBy"]> {
      const ancestors = await ancestorsOf(resource);
      const levels = await Promise.all([resource, ...(ancestors ?? [])].map((level) => heldOn(level)));
      return { held: levels.flatMap((level) => level ?? []), isWhole: !!ancestors && !levels.includes(undefined) };
    },
  };
}

export const isSameGrant = (
  held: HeldRole,
  { member, role, condition }: Pick<Expected, "member" | "role" | "condition">,
): boolean => held.member === member && bareRole(held.role) === role && held.condition?.expression === condition;

const GROUPS: Record<string, string[]> = {
  "gs:": ["storage", "buckets"],
  projects: ["projects"],
  folders: ["resource-manager", "folders"],
  organizations: ["organizations"],
};

export function bindingCommand(verb: "add" | "remove", { resource, member, role, condition }: HeldRole): string {
  const kind = resource.split("/")[0] ?? "";
  // gcloud's own way to separate the parts by something other than a comma.
  const parts = Object.entries(condition ?? {}).filter(([key, value]) => value && key !== "location");
  const written = condition ? `^~~^${parts.map((part) => part.join("=")).join("~~")}` : "None";
  return command(
    "gcloud",
    ...(GROUPS[kind] ?? []),
    `${verb}-iam-policy-binding`,
    kind === "gs:" ? resource : idOf(resource),
    `--member=${member}`,
    `--role=${role}`,
    `--condition=${written}`,
  );
}

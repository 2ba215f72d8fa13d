import { POLICY_ROOT } from "@bqbm/repository";
import { ACCESS, bareRole, defaultAccounts, grantsAt, hostBuckets, underPrefix } from "./access.ts";
import { bindingCommand, type HeldRole, isSameGrant, type Policies } from "./bindings.ts";
import type { DeployedCheckup } from "./context.ts";
import { lacking } from "./grants.ts";
import { EVERYONE } from "./openness.ts";
import { APPLY } from "./report.ts";

const WRITER_ROLES =
  /^roles\/storage\.(admin|folderAdmin|object(Admin|Creator|User)|legacy(BucketOwner|BucketWriter|ObjectOwner))$/;
/** Cloud Storage gives these to a project's owners and editors on every new bucket. */
const PROJECT_ADMINS = /^project(Owner|Editor):/;

const AT_STAKE: Record<string, string> = {
  catalogBucket: "the catalog and the configuration, and so send any table anywhere",
  policiesBucket: "state/, and so stop any table's backups",
  flagsBucket: "staged requests, and so send any table anywhere",
};

/** Undefined for a custom role that is not ours. */
function canWrite({ role }: HeldRole): boolean | undefined {
  if (role.startsWith("roles/")) return WRITER_ROLES.test(role);
  return ACCESS.customRoles[bareRole(role)]?.includes("storage.objects.create");
}

export async function checkHost(checkup: DeployedCheckup, policies: Policies): Promise<void> {
  for (const [place, bucket] of Object.entries(hostBuckets(checkup.config))) {
    const held = await policies.heldOn(`gs://${bucket}`);
    if (held) checkBucket(checkup, place, bucket, held);
  }
  await checkProject(checkup, policies);
}

function checkBucket({ config, report }: DeployedCheckup, place: string, bucket: string, held: HeldRole[]): void {
  const subject = `gs://${bucket}`;
  const missing = grantsAt(config, place, defaultAccounts(config)).filter(
    (grant) => !held.some((each) => isSameGrant(each, grant)),
  );
  if (missing.length > 0) {
    report.add({ severity: "fault", reason: "grantMissing", subject, message: lacking(missing), fix: APPLY });
  }
  const expected = grantsAt(config, place);
  for (const each of held.filter((one) => !expected.some((grant) => isSameGrant(one, grant)))) {
    const { member, role, condition } = each;
    const about = { severity: "fault", subject, fix: bindingCommand("remove", each) } as const;
    const isOwners = place === "policiesBucket" && isWithin(condition?.expression, bucket, `${POLICY_ROOT}/`);
    if (EVERYONE.includes(member)) {
      report.add({ ...about, reason: "publicBucket", message: `${member} hold ${role}, so the bucket is public.` });
    } else if (isOwners || PROJECT_ADMINS.test(member) || canWrite(each) === false) {
      // These cannot change what the services rely on, or own the project anyway.
    } else if (canWrite(each) && (!condition || isWithin(condition.expression, bucket, ""))) {
      const advice = place === "policiesBucket" ? " Owners belong in policy_uploaders." : "";
      const message = `${member} holds ${role}. It can change ${AT_STAKE[place]}.${advice}`;
      report.add({ ...about, reason: "writeTooWide", message });
    } else {
      report.skip(`${role} of ${member} on ${subject}`, "What a custom role or a condition allows is not worked out.");
    }
  }
}

/** Whether a condition says just that an object's name starts with the prefix, or with something longer. */
function isWithin(expression: string | undefined, bucket: string, prefix: string): boolean {
  const path = /\/objects\/([^"'\\]*)["']\)$/.exec(expression?.trim() ?? "")?.[1];
  return !!path?.startsWith(prefix) && expression?.trim().replaceAll("'", '"') === underPrefix(bucket, path);
}

async function checkProject({ config, report }: DeployedCheckup, policies: Policies): Promise<void> {
  const subject = `projects/${config.project}`;
  if (!(await policies.heldOn(subject))) return;
  const { held } = await policies.inheritedBy(subject);
  const missing = [
    ...grantsAt(config, "firestore"),
    ...grantsAt(config, "hostProject", defaultAccounts(config)),
  ].filter(({ member, role }) => !held.some((each) => each.member === member && each.role === role));
  if (missing.length > 0) {
    report.add({ severity: "warning", reason: "grantMissing", subject, message: lacking(missing), fix: APPLY });
  }
  const expected = grantsAt(config, "hostProject");
  for (const each of held.filter((one) => canWrite(one) && !expected.some((grant) => isSameGrant(one, grant)))) {
    const advice = each.role.startsWith("roles/") ? "" : " Move the backups out of the host project first.";
    report.add({
      severity: "warning",
      reason: "writeTooWide",
      subject: each.resource,
      message: `${each.member} holds ${each.role}, which reaches the catalog and state/ in ${config.project}.${advice}`,
      fix: bindingCommand("remove", each),
    });
  }
}

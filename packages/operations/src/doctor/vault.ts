// Whether the vault is locked, and out of reach of whoever can destroy the backups.
import { fallbackPolicies, stagingBucketCondition, storageProjectsOf } from "@bqbm/core";
import { isDeployed } from "../session.ts";
import { lockDaysOf, WRITER_ROLES } from "../vault/init.ts";
import { ACCESS, accountEmails } from "./access.ts";
import { bindingCommand, type HeldRole, isSameGrant, policiesOf } from "./bindings.ts";
import type { Checkup } from "./context.ts";
import { command, type DoctorFinding, someOf } from "./report.ts";

/** The predefined roles that can change a bucket, or delete or replace its objects. */
const DESTROYS = /^roles\/(owner|editor|storage\.(admin|objectAdmin|objectUser|legacyBucketOwner|legacyBucketWriter))$/;

export async function checkVault(checkup: Checkup): Promise<void> {
  const { cloud, settings, report } = checkup;
  if (!settings.vault) return;
  const name = settings.vault.bucket;
  const subject = `gs://${name}`;
  const add = (severity: DoctorFinding["severity"], reason: string, message: string, fix: string): void =>
    report.add({ severity, reason, subject, message, fix });
  const looked = await report.attempt(`the vault ${subject}`, async () => [await cloud.storage.findBucket(name)]);
  if (!looked) return;
  const [bucket] = looked;
  const days = (bucket && lockDaysOf(bucket)) || 30;
  const init = (uri: string, ...more: string[]): string =>
    command("bqbm", "vault", "init", uri, "--lock-days", String(days), ...more, "--project", settings.project);
  if (!bucket) return add("fault", "vaultMissing", "The vault does not exist.", init(subject));
  if (!bucket.objectRetention) {
    return add("fault", "vaultUnlocked", "It is no vault: it has no object retention.", init(`${subject}-locked`));
  }
  if (!bucket.retentionPolicy?.isLocked) {
    const message = "The vault is not locked, so its administrators can delete every copy.";
    add(lockDaysOf(bucket) > 0 ? "warning" : "fault", "vaultUnlocked", message, init(subject));
  }
  if (bucket.versioning?.enabled) {
    const message =
      "The vault keeps versions, so a copy can be replaced. A restore then has to copy the true one out first.";
    add(
      "warning",
      "vaultVersioned",
      message,
      command("gcloud", "storage", "buckets", "update", subject, "--no-versioning"),
    );
  }

  const storing = fallbackPolicies(settings.fallback).map(({ policy }) => policy.storageProject);
  const storageProjects = [...new Set([...storing, ...storageProjectsOf(settings)])];
  const owning: string[] = [];
  for (const project of new Set([settings.project, ...storageProjects])) {
    const names = await report.attempt(`whether ${project} owns the vault`, () =>
      cloud.storage.bucketNames(project, name),
    );
    if (names?.includes(name)) owning.push(project);
  }
  if (owning.length > 0) {
    const message = `The vault is in ${owning[0]}, whose owner can lift its lien and delete it with the backups. Use a project that others administer.`;
    add("warning", "vaultNotApart", message, init(`${subject}-apart`, "--vault-project", "OTHER_PROJECT"));
  }

  const policies = policiesOf(checkup);
  const held = await policies.heldOn(subject);
  const writers = new Set(held?.flatMap(({ role, member }) => (role === "roles/storage.objectCreator" ? member : [])));
  for (const grant of held?.filter(({ role, member }) => writers.has(member) && DESTROYS.test(role)) ?? []) {
    add(
      "fault",
      "vaultWriterCanDelete",
      `Its writer ${grant.member} also has ${grant.role}.`,
      bindingCommand("remove", grant),
    );
  }
  if (!isDeployed(checkup)) {
    const mine = await report.attempt("your permissions on the vault", () =>
      cloud.storage.heldOn(name, ["storage.buckets.setIamPolicy", "storage.buckets.update", "storage.objects.delete"]),
    );
    if (!mine?.length) return;
    const message = `You have ${someOf(mine)} on the vault. Run backups as an account that can only add and extend.`;
    return add("warning", "vaultNotApart", message, init(subject, "--writer", "ACCOUNT"));
  }
  const member = `serviceAccount:${accountEmails(checkup.config).upkeep}`;
  const has = (grants: HeldRole[], role: string, condition?: string): boolean =>
    grants.some((grant) => isSameGrant(grant, { member, role, condition }));
  for (const role of WRITER_ROLES.filter((each) => held && !has(held, each))) {
    add(
      "fault",
      "missingGrant",
      `Upkeep lacks ${role} on the vault.`,
      bindingCommand("add", { resource: subject, member, role }),
    );
  }
  for (const { role, on } of ACCESS.grants.upkeep ?? []) {
    const isForStaging = on.includes("vaultStaging");
    if (!isForStaging && !on.includes("vaultSource")) continue;
    for (const project of new Set(storing)) {
      const { held: grants, isWhole } = await policies.inheritedBy(`projects/${project}`);
      if (!isWhole || has(grants, role, isForStaging ? stagingBucketCondition(project) : undefined)) continue;
      const message = `Upkeep lacks ${role} on ${project}, so it cannot copy the backups there.`;
      add("fault", "missingGrant", message, command("scripts/prepare_vault_source_projects.sh", project));
    }
  }
}

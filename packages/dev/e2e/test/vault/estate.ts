import { makeVault, planVault } from "@bqbm/operations/vault/init";
import { syncVault } from "@bqbm/recovery";
import type { DeploymentOptions } from "../../src/index.ts";
import { cliAt } from "../cli/processes.ts";
import { deployWithOrders } from "../deploy.ts";

export const LOCKED = "locked-copies";
export const FROM_VAULT = ["--vault", `gs://${LOCKED}`];

/** A deployment with a vault of ten days in the project `security`. Syncs have only the upkeep job's grants. */
export async function deployWithVault(options: DeploymentOptions = {}, init = {}) {
  const deployment = await deployWithOrders({ ...options, variables: { vault_bucket: LOCKED, ...options.variables } });
  const { emulator, cloud, config, settings, repository, now } = deployment;
  const admin = { cloud, config, settings, repository, now, onClose() {} };
  const initVault = async (more = {}) =>
    makeVault(admin, await planVault(admin, LOCKED, { lockDays: 10, vaultProject: "security", ...more }));
  await initVault(init);
  const writer = deployment.as("upkeep");
  emulator.iam.members.delete("cli");
  const names = (prefix: string) => emulator.storage.listObjects(LOCKED, prefix).map(({ name }) => name);
  return {
    deployment,
    emulator,
    admin,
    writer,
    initVault,
    names,
    sync: () => syncVault(writer),
    bqbm: cliAt(emulator.address),
  };
}

import { MINUTE_MS } from "@bqbm/core";
import { diagnose } from "@bqbm/operations/doctor/diagnose";
import { vaultPlanLines } from "@bqbm/operations/reports/vault";
import { makeVault, planVault } from "@bqbm/operations/vault/init";
import { syncVault } from "@bqbm/recovery";
import { expect, test } from "vitest";
import { EXPORT_BUCKET, EXPORT_POLICY, HOST } from "../../src/index.ts";
import { ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { deployWithVault, FROM_VAULT, LOCKED } from "./estate.ts";

const REFUSED = { fail: { status: 400, reason: "invalid" } };
const keyNamed = (name: string) => `projects/keys/locations/us/keyRings/ring/cryptoKeys/${name}`;

test("a sync that is killed after any of its writes is finished by the next, which copies nothing twice", async () => {
  const { deployment, emulator, admin, writer } = await deployWithVault();
  await deployment.run();
  let allowed = 0;
  for (let isKilled = true; isKilled; ) {
    const bucket = `locked-${++allowed}`;
    await makeVault(admin, await planVault(admin, bucket, { lockDays: 10, vaultProject: "security" }));
    const sync = () => {
      emulator.clock.advance(MINUTE_MS);
      return syncVault({ ...writer, settings: { ...writer.settings, vault: { bucket, optOutScopes: [] } } });
    };
    let writes = 0;
    const revive = emulator.faults.add(({ method }) => {
      if (writes === allowed) return REFUSED;
      if (!/\.(get|list)\w*$/.test(method)) writes++;
      return undefined;
    });
    await sync().catch(() => {});
    revive();
    isKilled = writes === allowed;
    expect(await sync(), `killed after write ${allowed}`).toMatchObject({ problems: [], tables: 1 });
    const folders = emulator.storage.listObjects(bucket).map(({ name }) => name.split("/")[0]);
    expect(folders).toEqual(["copies", "definitions", "files", "syncs"]);
  }
  expect(allowed).toBeGreaterThan(7);
});

test("a file with another checksum does not count, and a loss's last backup keeps no newer one out", async () => {
  const { deployment, emulator, sync, names, bqbm } = await deployWithVault({ policy: EXPORT_POLICY });
  const { storage, faults } = emulator;
  await deployment.run();
  emulator.bigquery.replaceRows(ORDERS, []);
  await deployment.nextDay();

  // The first file to be copied arrives with as many bytes, but others.
  const write = storage.writeObject.bind(storage);
  const stop = faults.add(({ method }) => {
    if (method !== "storage.objects.rewrite") return undefined;
    stop();
    storage.writeObject = (bucket, name, data, ...rest) => {
      storage.writeObject = write;
      return write(bucket, name, Buffer.alloc(data.length), ...rest);
    };
    return undefined;
  });
  expect(await sync()).toMatchObject({ copied: 1, problems: [expect.stringContaining("has another checksum")] });
  expect(names("copies/")).toHaveLength(1);

  expect(await sync()).toMatchObject({ copied: 1, problems: [] });
  expect(await bqbm.json("verify", ...FROM_VAULT)).toMatchObject({ code: 0, value: { counts: { whole: 2 } } });
});

test("rows under a customer-managed key reach no bucket that has none", async () => {
  const { deployment, emulator, admin, initVault, sync, names, bqbm } = await deployWithVault();
  const { bigquery, storage } = emulator;
  const [secret, tableKey, vaultKey] = ["shop.sales.secret", keyNamed("sales"), keyNamed("copies")];
  bigquery.createTable(secret, { ...PLAIN, encryptionConfiguration: { kmsKeyName: tableKey } }, ROWS);
  deployment.allowGuardedTables(tableKey);
  storage.patchBucket(EXPORT_BUCKET, { encryption: { defaultKmsKeyName: keyNamed("exports") } });
  deployment.uploadPolicy(ORDERS, EXPORT_POLICY);
  await deployment.run();
  const keys = new Set<string>();
  storage.onWrite.add(({ bucket, kmsKeyName }) => {
    if (bucket.includes("-staging-")) keys.add(kmsKeyName);
  });
  const refusal = expect.stringMatching(/no customer-managed key.*--kms-key/);
  expect(await sync()).toMatchObject({ copied: 0, problems: [refusal, refusal] });
  expect([names("files/"), keys.size]).toEqual([[], 0]);

  await expect(initVault({ kmsKey: "copies" })).rejects.toThrow("--kms-key is no key");
  await initVault({ kmsKey: vaultKey });
  expect(await sync()).toMatchObject({ copied: 2, problems: [] });
  const versionOf = (key: string) => `${key}/cryptoKeyVersions/1`;
  expect(storage.listObjects(LOCKED, "files/").map(({ kmsKeyName }) => kmsKeyName)).toEqual(
    [vaultKey, vaultKey].map(versionOf),
  );

  // With versions kept, a restore copies the files out first.
  storage.patchBucket(LOCKED, { versioning: { enabled: true } });
  emulator.iam.grant(bigquery.encryptionAgent("shop"), "roles/cloudkms.cryptoKeyEncrypterDecrypter", tableKey);
  emulator.iam.members.delete("cli");
  const restored = await bqbm("restore", secret, ...FROM_VAULT, "--to", "shop.sales.back", "--yes");
  expect(restored.code, restored.stdout + restored.stderr).toBe(0);
  expect(bigquery.readRows("shop.sales.back")).toEqual(ROWS);
  expect([...keys]).toEqual([tableKey, vaultKey].map(versionOf));

  const abroad = await planVault(admin, "gs://abroad", { lockDays: 10, location: "EU" });
  expect(vaultPlanLines(abroad, HOST)).toContain("Keep the rows of tables in US in EU too.");
});

test("doctor warns of a vault in a project that holds the backups", async () => {
  const { admin } = await deployWithVault({}, { vaultProject: "vault" });
  const findings = (await diagnose(admin)).findings.filter(({ subject }) => subject === `gs://${LOCKED}`);
  expect(findings).toMatchObject([{ severity: "warning", reason: "vaultNotApart" }]);
});

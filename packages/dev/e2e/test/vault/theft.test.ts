import { DAY_MS, HOUR_MS, isoTime, parseTable } from "@bqbm/core";
import { COPY_SUMMARY, formatDocument, MANIFEST, Vault } from "@bqbm/repository";
import { expect, test } from "vitest";
import { EXPORT_POLICY, HOST, SNAPSHOTS } from "../../src/index.ts";
import { ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { deployWithVault, FROM_VAULT, LOCKED } from "./estate.ts";

const CUSTOMERS = "shop.sales.customers";
const VIEW = "shop.sales.all_orders";
const POISON = [{ id: "666", note: "poison" }];

test("with the writer's account stolen and all else destroyed, the vault brings back what it had before", async () => {
  const { deployment, emulator, writer, sync, names, bqbm } = await deployWithVault();
  const { bigquery, storage, clock, iam } = emulator;
  bigquery.createTable(CUSTOMERS, { ...PLAIN, description: "Who buys" }, ROWS);
  bigquery.patchDataset("shop.sales", { description: "What was sold", labels: { team: "sales" } });
  bigquery.createTable(VIEW, { ...PLAIN, view: { query: `SELECT * FROM \`${ORDERS}\``, useLegacySql: false } });
  bigquery.createRoutine("shop.sales.one", { routineType: "SCALAR_FUNCTION", definitionBody: "1" });
  deployment.uploadPolicy(CUSTOMERS, EXPORT_POLICY);
  await deployment.run();
  expect(await sync()).toMatchObject({ problems: [], copied: 2, copiedDefinitions: 1 });
  const [files, manifests] = [names("files/"), names("copies/")];
  clock.advance(HOUR_MS);
  const before = ["--as-of", isoTime(clock.now())];
  clock.advance(HOUR_MS);

  // The writer cannot delete, replace, shorten or unlock. Nor can an administrator.
  const soon = { mode: "Locked", retainUntilTime: isoTime(clock.now() + HOUR_MS) };
  const file = { bucket: LOCKED, path: files[0] };
  for (const { cloud } of [writer, deployment]) {
    for (const attempt of [
      (it) => it.delete(),
      (it) => it.save("junk", { resumable: false }),
      (it) => it.setMetadata({ retention: soon }),
      (it) => it.bucket.removeRetentionPeriod(),
    ]) {
      await expect(cloud.storage.onFile("change", file, attempt)).rejects.toMatchObject({ status: 403 });
    }
  }

  const keepVersions = (it) => it.bucket.setMetadata({ versioning: { enabled: true } });
  await expect(writer.cloud.storage.onFile("change", file, keepVersions)).rejects.toThrow("storage.buckets.update");

  // It can lock poisoned backups, add junk, forge and backdate manifests, edit metadata, and mark an erasure.
  for (const table of [ORDERS, CUSTOMERS]) bigquery.replaceRows(table, [...POISON, ...POISON]);
  bigquery.patchDataset("shop.sales", { description: "poison" });
  bigquery.deleteTable(VIEW);
  await deployment.nextDay();
  await sync();
  const stolen = new Vault(writer.cloud, LOCKED);
  const copies = [];
  for await (const { object } of stolen.copies(parseTable(ORDERS))) copies.push(await stolen.read(MANIFEST, object));
  const [good, poisoned] = copies;
  const lock = { mode: "Locked", retainUntilTime: isoTime(clock.now() + DAY_MS) } as const;
  for (const backdated of [good, { id: "0123456789abcdef", instant: isoTime(Date.parse(good.instant) + 1) }]) {
    const forged = { ...poisoned, id: backdated.id, instant: backdated.instant };
    await stolen.add("copies", COPY_SUMMARY, forged, formatDocument(MANIFEST, forged), lock);
  }
  await stolen.objects.add(stolen.at(`${manifests[0]}.json`), '{"formatVersion":99}');
  await stolen.objects.add(stolen.at(files[0].replace(/0$/, "1")), "junk");
  for (const path of [...manifests, ...files, ...names("definitions/"), ...names("syncs/")]) {
    const edit = {
      contentEncoding: "gzip",
      metadata: { bqbm: formatDocument(COPY_SUMMARY, COPY_SUMMARY.schema.parse(poisoned)) },
    };
    await writer.cloud.storage.onFile("edit", { bucket: LOCKED, path }, (it) => it.setMetadata(edit));
  }
  await stolen.markErased({ scope: { project: "shop" }, before: "2100-01-01T00:00:00Z", reason: "ransom" });

  // With the bucket's administrator too, newer generations take the place of the old.
  storage.patchBucket(LOCKED, { versioning: { enabled: true } });
  for (const name of [...files, manifests[0]]) storage.writeObject(LOCKED, name, "junk");
  storage.deleteObject(LOCKED, manifests[1]);

  for (const dataset of ["shop.sales", SNAPSHOTS]) bigquery.deleteDataset(dataset);
  for (const { name } of storage.listBuckets().filter(({ project }) => project !== "security")) {
    for (const object of storage.listObjects(name)) storage.deleteObject(name, object.name, {}, object.generation);
    storage.deleteBucket(name);
  }
  for (const project of [HOST, "shop", "vault"]) emulator.resourceManager.requestDeletion(`projects/${project}`);

  const rescuer = "user:rescuer@example.com";
  deployment.as(rescuer);
  for (const role of ["roles/storage.objectViewer", "roles/storage.legacyBucketReader"])
    iam.grant(rescuer, role, `gs://${LOCKED}`);
  for (const role of ["roles/bigquery.admin", "roles/storage.admin"]) iam.grant(rescuer, role, "new-shop");

  const now = await bqbm("verify", ...FROM_VAULT);
  expect([now.code, now.stdout]).toEqual([1, expect.stringContaining("may be in other hands")]);
  expect((await bqbm("verify", ...FROM_VAULT, ...before)).stderr).toMatch(/shop is left out.*ransom/);
  const wary = await bqbm("restore", "shop", ...FROM_VAULT, ...before, "--to", "new-shop", "--yes");
  expect([wary.code, wary.stdout], wary.stderr).toEqual([
    1,
    expect.stringMatching(/shop is left out.*ransom.*--ignore-later-erasures/),
  ]);

  const trusted = [...FROM_VAULT, ...before, "--ignore-later-erasures"];
  expect((await bqbm.json("backups", ...trusted)).value).toMatchObject([
    { table: CUSTOMERS, state: "available" },
    { table: ORDERS, state: "available", id: good.id },
  ]);
  expect(await bqbm.json("verify", ...trusted)).toMatchObject({
    code: 0,
    value: { counts: { whole: 2 }, definitions: { whole: 1 } },
  });
  const restored = await bqbm("restore", "shop", ...trusted, "--to", "new-shop", "--yes");
  expect(restored.code, restored.stdout + restored.stderr).toBe(0);
  for (const table of [ORDERS, CUSTOMERS]) expect(bigquery.readRows(`new-${table}`)).toEqual(ROWS);
  expect(bigquery.findTable(`new-${CUSTOMERS}`).description).toBe("Who buys");
  expect(bigquery.findDataset("new-shop.sales")).toMatchObject({
    description: "What was sold",
    labels: { team: "sales" },
  });
  expect(bigquery.findTable(`new-${VIEW}`).view.query).toBe(`SELECT * FROM \`new-${ORDERS}\``);
  expect(restored.stdout).toContain("new-shop.sales.one");

  const [, undo] = /To take all of it back: bqbm (.* --project new-shop)/.exec(restored.stdout);
  const undone = await bqbm(...undo.split(" "), "--yes");
  expect([undone.code, bigquery.findTable(`new-${ORDERS}`)], undone.stdout + undone.stderr).toEqual([0, undefined]);
});

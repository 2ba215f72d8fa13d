import { memberOfAccount } from "@bqbm/cli/local/grants";
import { STAGES } from "@bqbm/core";
import { ACCESS, hostBuckets, underPrefix } from "@bqbm/operations/doctor/access";
import { beforeAll, expect, it } from "vitest";
import { PLACES, tour } from "./tour.ts";

/** What is granted although the tour does without it, and why. */
const SPARE = {
  "dispatcher: roles/browser on dataProject": "It stands in where topFolder was refused, or there is no folder.",
  "dispatcher: roles/resourcemanager.folderViewer on dataFolder": "It lists the folder where topFolder was refused.",
  "configurator: roles/browser on dataProject": "It stands in where topFolder was refused, or there is no folder.",
  "configurator: roles/browser on dataFolder": "It stands in where topFolder was refused, or is the same folder.",
};

let toured: Awaited<ReturnType<typeof tour>>;
beforeAll(async () => {
  toured = await tour();
}, 120_000);

/** Each grant of access.json, once for every place and topic, as the emulator would name its binding. */
function bindingsOf(access) {
  const { config } = toured;
  const buckets = hostBuckets(config);
  return STAGES.flatMap((account) =>
    access.grants[account].flatMap(({ on, role, prefix, topics }) =>
      (topics ?? on).map((place) => ({
        name: `${account}: ${role} on ${place} ${prefix ?? ""}`.trim(),
        member: memberOfAccount(config, account),
        on: topics
          ? `projects/${config.project}/topics/${config.stages[place].topic}`
          : (PLACES[place] ?? `projects/_/buckets/${buckets[place]}`),
        role,
        place,
        condition: prefix && underPrefix(buckets[place], prefix),
      })),
    ),
  );
}

const isGrant = (given, { on, role, condition }) =>
  given.on === on && given.role === role && given.condition === condition;

/** The uses that nothing else would allow. `branch` runs its own jobs, and a data folder's grants must cover that. */
const restingOn = (matches) =>
  toured.uses.filter(({ member, grantedBy }) => {
    const given = grantedBy.filter(({ on }) => on !== "projects/branch");
    return given.length > 0 && given.every((each) => matches(each, member));
  });

const usesOf = (binding) => restingOn((given, member) => member === binding.member && isGrant(given, binding));

function spareIn(access) {
  const bindings = bindingsOf(access);
  const permissions = [...new Set(bindings.map(({ role }) => role))].flatMap((role) => {
    const needed = restingOn((given) => given.role === role).map(({ permission }) => permission);
    return (access.customRoles[role] ?? []).filter((each) => !needed.includes(each)).map((each) => `${role}: ${each}`);
  });
  return [...bindings.filter((binding) => usesOf(binding).length === 0).map(({ name }) => name), ...permissions].sort();
}

it("the emulator refuses the five services nothing, but a second write of a manifest", () => {
  const refused = toured.uses
    .filter(({ grantedBy }) => grantedBy.length === 0)
    .map(
      ({ member, permission, resource }) => `${member} ${permission} ${resource.replace(/.*\/manifest/, "manifest")}`,
    );
  expect([...new Set(refused)]).toEqual([
    `${memberOfAccount(toured.config, "tagger")} storage.objects.delete manifest.json`,
  ]);
});

it("nothing in access.json can be taken away, except for a stated reason", () => {
  expect(spareIn(ACCESS)).toEqual(Object.keys(SPARE).sort());
});

it("no grant to write in the catalog or the policies bucket is wider than what is written there", () => {
  const wide = bindingsOf(ACCESS).filter(({ place, condition }) => /catalog|policies/.test(place) && !condition);
  for (const binding of wide) {
    const written = usesOf(binding).filter(({ permission }) => permission === "storage.objects.create");
    expect(new Set(written.map(({ resource }) => resource.split("/")[5])).size, binding.name).not.toBe(1);
  }
});

it("notices a permission and a grant too many", () => {
  const wider = structuredClone(ACCESS);
  wider.customRoles.bqbmExportSource.push("bigquery.tables.delete");
  wider.grants.dispatcher.push({ on: ["flagsBucket"], role: "roles/storage.objectUser" });
  expect(spareIn(wider)).toEqual(
    expect.arrayContaining([
      "bqbmExportSource: bigquery.tables.delete",
      "dispatcher: roles/storage.objectUser on flagsBucket",
    ]),
  );
});

it("doctor and the emulator agree on what Google's roles hold", async () => {
  const { roles } = toured;
  for (const [role, permissions] of Object.entries(ACCESS.predefinedRoles)) {
    expect(roles.get(role), role).toEqual(expect.arrayContaining(permissions));
  }
});

import { STAGES } from "@bqbm/core";
import { ACCESS } from "@bqbm/operations/doctor/access";
import { beforeAll, expect, it } from "vitest";
import { covers, type Need, uncovered } from "./needs.ts";
import { tour } from "./tour.ts";

/** What is granted although the tour does without it, and why. */
const SPARE = {
  "configurator: roles/browser on dataProject": "It stands in where topFolder was refused, or there is no folder.",
  "configurator: roles/browser on dataFolder": "It stands in where topFolder was refused, or is the same folder.",
};

let needs: Need[];
beforeAll(async () => {
  const recorded = await tour();
  expect(recorded.unknown, "calls whose permission needs.ts does not know").toEqual([]);
  needs = recorded.needs;
}, 120_000);

function changed(change) {
  const access = structuredClone(ACCESS);
  change(access);
  return access;
}

/** Every way to give the services one thing less: a place, a topic or a custom role's permission. */
function reductions(access) {
  const without = (list, item) => list.splice(list.indexOf(item), 1);
  const found = new Map();
  for (const account of STAGES) {
    for (const [index, { on, role, topics, prefix }] of access.grants[account].entries()) {
      for (const place of on) {
        const name = `${account}: ${role} on ${place} ${prefix ?? ""}`.trim();
        found.set(name, (copy) => without(copy.grants[account][index].on, place));
      }
      for (const topic of topics ?? []) {
        found.set(`${account}: topic ${topic}`, (copy) => without(copy.grants[account][index].topics, topic));
      }
      for (const permission of access.customRoles[role] ?? []) {
        found.set(`${role}: ${permission}`, (copy) => without(copy.customRoles[role], permission));
      }
    }
  }
  return [...found];
}

const spareIn = (access) =>
  reductions(access)
    .filter(([, reduce]) => {
      const copy = structuredClone(access);
      reduce(copy);
      return uncovered(copy, needs).length === 0;
    })
    .map(([name]) => name)
    .sort();

it("access.json covers every call and job of the five services", () => {
  expect(uncovered(ACCESS, needs)).toEqual([]);
});

it("nothing in it can be taken away, except for a stated reason", () => {
  expect(spareIn(ACCESS)).toEqual(Object.keys(SPARE).sort());
});

it("no grant to write in the catalog or the policies bucket is wider than what is written there", () => {
  for (const account of STAGES) {
    for (const grant of ACCESS.grants[account].filter(({ prefix }) => !prefix)) {
      for (const place of grant.on.filter((each) => /catalog|policies/.test(each))) {
        const written = needs.filter(
          (need) =>
            need.account === account &&
            need.permission === "storage.objects.create" &&
            covers(ACCESS, { ...grant, on: [place] }, need),
        );
        expect(new Set(written.map(({ name }) => name)).size, `${account} on ${place}`).not.toBe(1);
      }
    }
  }
});

it("notices a wrong prefix, a listing under a condition, and a grant too many", () => {
  const grantOn = (access, account, place, role) =>
    access.grants[account].find((grant) => grant.on.includes(place) && grant.role === `roles/storage.${role}`);
  const wrongPrefix = changed((access) => {
    grantOn(access, "tagger", "catalogBucket", "objectUser").prefix = "records/";
  });
  expect(uncovered(wrongPrefix, needs)).toContain("tagger: storage.objects.create on catalogBucket backups/");
  const narrowed = changed((access) => {
    grantOn(access, "dispatcher", "flagsBucket", "objectViewer").prefix = "staged/";
  });
  expect(uncovered(narrowed, needs)).toEqual(["dispatcher: storage.objects.list on flagsBucket"]);
  const wider = changed((access) => access.customRoles.bqbmExportSource.push("bigquery.tables.delete"));
  expect(spareIn(wider)).toContain("bqbmExportSource: bigquery.tables.delete");
});

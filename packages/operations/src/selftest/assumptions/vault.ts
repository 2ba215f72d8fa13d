import { CloudError, type GcsPath } from "@bqbm/core";
import { type Generation, LockedObjects } from "@bqbm/gcp";
import type { Assumption } from "../assumption.ts";
import { type Lab, Undecided } from "../lab.ts";
import { RETAINED_SECONDS } from "../scratch.ts";

async function generationsOf({ cloud }: Lab, object: GcsPath): Promise<Generation[]> {
  const found: Generation[] = [];
  for await (const each of new LockedObjects(cloud.storage).list(object)) found.push(each);
  return found;
}

export const VAULT: Assumption[] = [
  {
    id: "retainedOutlivesReplacement",
    question:
      "Under a retention policy, is a generation that has been replaced still listed first, and safe from deletion?",
    assumed: "Yes. The probe's policy is not locked, which only keeps the policy itself from being lifted",
    otherwise: "Whoever can turn on the vault's versioning can replace a copy and then delete it",
    async probe(lab): Promise<boolean> {
      const { storage, versions } = lab.cloud;
      await lab.context.scratch.keptBucket();
      const start = performance.now();
      const first = await lab.keptObject();
      await storage.writeJson(first, "later", first.generation);
      await versions.remove(first).catch((error: unknown) => {
        if (!(error instanceof CloudError && error.reason === "retentionPolicyNotMet")) throw error;
      });
      const hasLapsed = performance.now() - start > RETAINED_SECONDS * 1000;
      const [oldest] = await generationsOf(lab, first);
      if (oldest?.generation === first.generation) return oldest.timeDeleted !== undefined;
      if (hasLapsed) throw new Undecided("The object's retention ended before it could be tried.");
      return false;
    },
  },
  {
    id: "listingGivesRetention",
    question: "Does a listing say until when the bucket's retention policy holds an object?",
    assumed: "Yes, in `retentionExpirationTime`",
    otherwise: "A sync extends locks early, and the receipt of an erasure may give too early a time",
    async probe(lab): Promise<boolean> {
      const [{ timeCreated = "", retentionExpirationTime = "" } = {}] = await generationsOf(
        lab,
        await lab.keptObject(),
      );
      return Math.round((Date.parse(retentionExpirationTime) - Date.parse(timeCreated)) / 1000) === RETAINED_SECONDS;
    },
  },
  {
    id: "lockIsFinal",
    question: "Can a locked retention, of a bucket or an object, be extended, and never be shortened?",
    assumed: "Yes, as documented",
    otherwise: "A sync fails to extend its copies' locks, or an administrator can delete them",
    probe: {
      needs:
        "a real lock, which puts a lien on the project. Try `bqbm vault init --lock-days 1` in one that you can spare",
    },
  },
];

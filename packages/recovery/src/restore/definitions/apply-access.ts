// Carries out one line that gives or takes access. It changes only its own entries, so it can be repeated.
import { type AccessEntry, CloudError, formatName, Refusal } from "@bqbm/core";
import type { DefinitionEdits, Securable } from "@bqbm/gcp";
import { authorizedKey, describeEntry, entriesNotIn, granteeOf, isOwner } from "./entries.ts";
import { securableOf } from "./facts.ts";
import type { PlannedDefinition } from "./planned.ts";

const MAX_CONFLICTS = 5;

export interface AccessCircumstances {
  /** The keys of the lines that have failed. */
  failed: Set<string>;
  /** Whether anything in the target's dataset is left to resume. */
  isUnfinished: boolean;
}

/**
 * @returns What to tell the user.
 * @throws Refusal if a view that is to be authorized has failed. The rest is given, and so is what that view had. The
 * line stays open all the same, since replacing the view on a later try ends that again.
 */
export async function applyAccess(
  edits: DefinitionEdits,
  line: PlannedDefinition,
  { failed, isUnfinished }: AccessCircumstances,
): Promise<string[]> {
  const { action, entries = [], kept = [], needs = [], replacesOwners } = line;
  const ref = securableOf(line);
  if (action === "revoke") {
    // The same undo may have dropped the table, and its grants with it.
    if (await edits.find(ref))
      await change(edits, ref, (present) => withAnOwner(entriesNotIn(entries, present), present));
    return [];
  }
  const waiting = entries.filter((entry) => failed.has(authorizedKey(entry) ?? ""));
  const wanted = [...entriesNotIn(waiting, entries), ...kept];
  const dropsOwners = replacesOwners && !isUnfinished;
  const give = (some: AccessEntry[], isLast: boolean): Promise<void> =>
    change(edits, ref, (present) => {
      const strangers = dropsOwners && isLast ? entriesNotIn(wanted, present.filter(isOwner)) : [];
      return withAnOwner([...entriesNotIn(strangers, present), ...entriesNotIn(present, some)], present);
    });
  const notes = await giveAllThatCanBe(wanted, give, true);
  const awaited = [...entries, ...kept]
    .map(authorizedKey)
    .concat(needs)
    .filter((key) => key && failed.has(key));
  if (awaited.length > 0) throw new Refusal("dependencyFailed", `It waits for ${awaited.join(", ")}.`);
  return [
    ...notes,
    ...(replacesOwners && isUnfinished
      ? ["Whoever created the dataset stays an owner, so as to be able to resume."]
      : []),
  ];
}

/** A dataset cannot be without an owner. */
const withAnOwner = (entries: AccessEntry[], present: AccessEntry[]): AccessEntry[] =>
  entries.some(isOwner) ? entries : [...entries, ...present.filter(isOwner)];

/**
 * BigQuery refuses a whole list for one member who has left, so the list is split until those are alone. A dataset takes
 * five updates in ten seconds, so an entry that the refusal names is tried apart first.
 */
async function giveAllThatCanBe(
  entries: AccessEntry[],
  give: (some: AccessEntry[], isLast: boolean) => Promise<void>,
  isLast: boolean,
): Promise<string[]> {
  try {
    await give(entries, isLast);
    return [];
  } catch (error) {
    const [only] = entries;
    if (!only || !(error instanceof CloudError) || ![400, 404].includes(error.status)) throw error;
    if (entries.length === 1) {
      if (isLast) await give([], true);
      return [`Not given to ${describeEntry(only)}. ${error.message}`];
    }
    const named = entries.filter((entry) => error.message.includes(granteeOf(entry).replace(/^\w+[: ]/, "")));
    const first = named.length > 0 && named.length < entries.length ? named : entries.slice(0, entries.length >> 1);
    return [
      ...(await giveAllThatCanBe(first, give, false)),
      ...(await giveAllThatCanBe(entriesNotIn(first, entries), give, isLast)),
    ];
  }
}

async function change(
  edits: DefinitionEdits,
  ref: Securable,
  next: (present: AccessEntry[]) => AccessEntry[],
): Promise<void> {
  for (let tries = 0; tries < MAX_CONFLICTS; tries++) {
    const present = await edits.access(ref);
    if (!present) throw new Refusal("dependencyFailed", `${formatName(ref)} is not there.`);
    const entries = next(present.entries);
    const isUnchanged =
      entries.length === present.entries.length && entriesNotIn(present.entries, entries).length === 0;
    if (isUnchanged || (await edits.setAccess(ref, { entries, etag: present.etag }))) return;
  }
  throw new Refusal("conditionNotMet", `Others keep changing the access to ${formatName(ref)}.`);
}

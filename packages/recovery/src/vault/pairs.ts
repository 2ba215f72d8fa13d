import type { ResourceRef } from "@bqbm/core";
import { folderOf } from "@bqbm/repository";

export interface Pair<Ours, Theirs> {
  source: ResourceRef;
  inCatalog: Ours[];
  inVault: Theirs[];
}

/** Walks two listings side by side, so that neither is held in memory. Each gives one table or dataset at a time. */
export async function* pairs<Ours extends { source: ResourceRef }, Theirs extends { summary: { source: ResourceRef } }>(
  catalog: AsyncIterator<Ours[]>,
  vault: AsyncIterator<Theirs[]>,
): AsyncGenerator<Pair<Ours, Theirs>> {
  const keyOf = (source: ResourceRef): Buffer => Buffer.from(folderOf("", source));
  const next = async <T>(listing: AsyncIterator<T[]>): Promise<T[]> => (await listing.next()).value ?? [];
  let [ours, theirs] = await Promise.all([next(catalog), next(vault)]);
  for (;;) {
    const [a, b] = [ours[0]?.source, theirs[0]?.summary.source];
    const order = a && b ? Buffer.compare(keyOf(a), keyOf(b)) : a ? -1 : 1;
    const source = order <= 0 ? a : b;
    if (!source) return;
    yield { source, inCatalog: order <= 0 ? ours : [], inVault: order >= 0 ? theirs : [] };
    if (order <= 0) ours = await next(catalog);
    if (order >= 0) theirs = await next(vault);
  }
}

import { didYouMean, InputError } from "@bqbm/core";

/** US dollars per GiB and month in us-central1: Cloud Storage's classes, then BigQuery's billing models. */
export const LIST_PRICES = {
  standard: 0.02,
  nearline: 0.01,
  coldline: 0.004,
  archive: 0.0012,
  logical: 0.023,
  "logical-long-term": 0.016,
  physical: 0.04,
  "physical-long-term": 0.02,
};
export type Prices = typeof LIST_PRICES;

const isPriceName = (name: string): name is keyof Prices => Object.hasOwn(LIST_PRICES, name);

export const GIB = 2 ** 30;

/** A month's price. The legacy classes cost what the standard one does. */
export function usdOfFiles(prices: Prices, bytes: number, storageClass = ""): number {
  const name = storageClass.toLowerCase();
  return (bytes / GIB) * prices[isPriceName(name) ? name : "standard"];
}

/** The list prices, with those given as `standard=0.023` in their place. */
export function parsePrices(texts: string[]): Prices {
  const prices = { ...LIST_PRICES };
  for (const text of texts) {
    const [, typed = "", usd] = /^\s*([\w-]+)\s*=\s*\$?(\d{0,6}\.?\d+)\s*$/.exec(text) ?? [];
    if (usd === undefined)
      throw new InputError(
        `"${text.slice(0, 100)}" is not a price. Write US dollars per GiB and month: standard=0.023`,
      );
    const name = typed.toLowerCase().replaceAll("_", "-");
    if (!isPriceName(name))
      throw new InputError(`There is no price "${typed}". ${didYouMean(name, Object.keys(prices))}`);
    prices[name] = Number(usd);
  }
  return prices;
}

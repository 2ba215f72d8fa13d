import { digest } from "@bqbm/core";

/**
 * Chance that follows from a seed and from what is being decided, not from the order of the questions. Services run
 * at once, so one stream of numbers would give a replay other faults.
 */
export class Dice {
  private readonly asked = new Map<string, number>();

  constructor(private readonly seed: unknown) {}

  /** From 0 up to 1. */
  roll(question: string): number {
    const times = this.asked.get(question) ?? 0;
    this.asked.set(question, times + 1);
    return Number.parseInt(digest([this.seed, question, times], 8), 16) / 2 ** 32;
  }

  chance(question: string, probability: number): boolean {
    return this.roll(question) < probability;
  }

  pick<T>(question: string, choices: readonly T[]): T {
    return choices[Math.floor(this.roll(question) * choices.length)] as T;
  }
}

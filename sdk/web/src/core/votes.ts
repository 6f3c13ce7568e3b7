import type { Classification } from "../types.js";
import { NONE } from "./numbers.js";
import type { Model } from "./pipeline.js";

/** Of a step in which nothing scores, so that a pause counts little. */
const LEAST_WEIGHT = 0.002;
const TINY = 1e-12;

/** Names a clip from its steps: by the best of them, or by their geometric mean. docs/hosts.md gives the rule. */
export class Votes {
  /** The highest live score of any gesture. */
  bestScore = 0;
  private totals: number[];
  private totalWeight = 0;

  constructor(
    private readonly labels: readonly string[],
    private readonly byBest: boolean,
    private readonly mayBeNone: boolean,
  ) {
    this.totals = labels.map(() => 0);
  }

  add({ scores, clipScores }: Model): void {
    const best = Math.max(0, ...scores.subarray(NONE + 1));
    const weight = LEAST_WEIGHT + best;
    this.bestScore = Math.max(this.bestScore, best);
    this.totalWeight += weight;
    this.totals = this.totals.map((total, label) =>
      this.byBest ? Math.max(total, clipScores[label]) : total + weight * Math.log(clipScores[label] + TINY),
    );
  }

  answer(): Classification {
    const first = this.mayBeNone ? NONE : NONE + 1;
    const votes = this.totals.slice(first).map((total) => (this.byBest ? total : Math.exp(total / this.totalWeight)));
    const sum = votes.reduce((all, vote) => all + vote, 0);
    const scores = votes.map((vote, at) => [this.labels[first + at], vote / sum] as const);
    const [label, score] = scores.reduce((best, other) => (other[1] > best[1] ? other : best));
    return { label, score, scores: Object.fromEntries(scores) };
  }
}

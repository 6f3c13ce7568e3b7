import type { TaughtGesture } from "../../types.js";
import { type Inputs, tensor } from "../graph.js";
import { NONE, TICK_S } from "../numbers.js";
import type { Model, Tick } from "../pipeline.js";
import { type TriggerSettings, triggerSettings } from "../trigger.js";
import type { Example } from "./examples.js";
import { bankOf, Describer, FEATURE_COLUMNS, type Lesson, MATCH_STATE, type MatcherGraphs } from "./graphs.js";

const LEAST_VOTE = 1e-9;
/** By then the graphs' state is blank, and their answer cannot change. */
const ASLEEP_TICKS = 20;

export interface Learnt extends Example {
  lesson: Lesson;
}

/** The taught examples as one more model. It is made anew when they change. */
export class Matcher implements Model {
  readonly gestures: TaughtGesture[];
  readonly labels: string[];
  readonly scores: Float32Array;
  readonly clipScores: Float32Array;
  readonly agoS = new Float32Array(2);

  private readonly labelOfRow: number[];
  private readonly describer: Describer;
  private readonly features = new Float32Array(2 * FEATURE_COLUMNS);
  private readonly past: Float32Array;
  private readonly inputs: Inputs;
  private emptyTicks = 0;

  constructor(
    private readonly graphs: MatcherGraphs,
    examples: readonly Learnt[],
    sensitivity: number,
  ) {
    this.gestures = gesturesOf(examples);
    this.labels = ["none", ...this.gestures.map(({ label }) => label)];
    this.scores = new Float32Array(this.labels.length);
    this.clipScores = new Float32Array(this.labels.length);
    this.labelOfRow = [NONE, ...examples.map(({ label }) => this.labels.indexOf(label))];
    this.describer = new Describer(graphs);

    const rows = this.labelOfRow.length;
    const settings = new Float32Array(2 * rows);
    for (let row = 1; row < rows; row++) {
      const label = this.labelOfRow[row];
      const isUsual = examples[row - 1].held === this.gestures[label - 1].held;
      settings.set([label, isUsual ? sensitivity : -1], 2 * row);
    }
    this.past = new Float32Array(rows * MATCH_STATE);
    this.inputs = {
      features: tensor(this.features, 1, 2, FEATURE_COLUMNS),
      settings: tensor(settings, rows, 2),
      past: tensor(this.past, rows, MATCH_STATE),
      ...bankOf(examples.map(({ lesson }) => lesson)),
    };
  }

  /** The graph has decided already when a movement fires. The trigger follows the holds. */
  get trigger(): TriggerSettings {
    const held = this.gestures.flatMap((gesture, at) => (gesture.held ? [at + 1] : []));
    const holds = { held, hold_steps: 2, release_steps: 5 };
    return triggerSettings({ fire_at: 0.5, steps: 1, rearm_below: 0.25, quiet_s: 0, repeat_s: 0, ...holds });
  }

  reset(): void {
    this.describer.reset();
    this.past.fill(0);
    this.emptyTicks = 0;
  }

  /** Takes x and y of each joint, with NaN where missing. */
  async add(points: Tick): Promise<boolean> {
    this.emptyTicks = points.some(Number.isFinite) ? 0 : Math.min(this.emptyTicks + 1, ASLEEP_TICKS);
    if (this.emptyTicks === ASLEEP_TICKS) return true;
    this.features.set(await this.describer.run(points, 0));
    const answer = await this.graphs.match.run(this.inputs);
    this.past.set(answer.next_past);
    this.bestByLabel(answer.scores, this.scores);
    this.bestByLabel(answer.clip_scores, this.clipScores);
    this.scores[NONE] = 1 - Math.max(...this.scores);
    this.clipScores[NONE] = LEAST_VOTE;
    this.agoS[0] = answer.ago[0] * TICK_S;
    this.agoS[1] = answer.ago[1] * TICK_S;
    return true;
  }

  private bestByLabel(ofRows: Float32Array, best: Float32Array): void {
    best.fill(0);
    this.labelOfRow.forEach((label, row) => (best[label] = Math.max(best[label], ofRows[row])));
  }
}

/** A gesture is a held pose if at least half of its examples are. */
function gesturesOf(examples: readonly Example[]): TaughtGesture[] {
  return [...new Set(examples.map(({ label }) => label))].map((label) => {
    const own = examples.filter((example) => example.label === label);
    return { label, examples: own.length, held: 2 * own.filter(({ held }) => held).length >= own.length };
  });
}

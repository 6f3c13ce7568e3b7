import type { Bundle } from "./bundle.js";
import { Dozing } from "./dozing.js";
import { Graph, type Inputs, tensor } from "./graph.js";
import { OUTPUTS } from "./manifest.js";
import { NONE, product } from "./numbers.js";
import type { Model, Tick } from "./pipeline.js";

export type ModelGraph = Graph<(typeof OUTPUTS)[number]>;

/** A bundle whose gestures are all taught has no graph. */
export async function openModel(bundle: Bundle): Promise<ModelGraph | null> {
  if (bundle.manifest.labels.length === 1) return null;
  return Graph.open(bundle.name, await bundle.read(bundle.onnx.path), OUTPUTS);
}

/**
 * Gathers ticks into steps, and carries the graph's state from one step to the next.
 *
 * If it `dozes`, it keeps its last answer for as long as a video's picture stays the same.
 */
export class Stepper implements Model {
  scores: Float32Array;
  clipScores: Float32Array;
  agoS: Float32Array = new Float32Array(2);

  private readonly dozing: Dozing | null;
  private readonly window: Tick;
  private readonly past: Float32Array;
  private readonly inputs: Inputs;
  private filled = 0;
  private isIdle = false;

  constructor(
    private readonly bundle: Bundle,
    private readonly graph: ModelGraph | null,
    dozes: boolean,
  ) {
    this.scores = new Float32Array(bundle.manifest.labels.length);
    this.scores[NONE] = 1;
    this.clipScores = this.scores.slice();
    this.dozing = dozes && bundle.isVideo ? new Dozing(bundle) : null;
    this.window = new (bundle.isVideo ? Uint8Array : Float32Array)(product(bundle.stepShape));
    this.past = new Float32Array(bundle.manifest.state_size);
    this.inputs = { step: tensor(this.window, ...bundle.stepShape), past: tensor(this.past, 1, this.past.length) };
  }

  reset(): void {
    this.filled = 0;
    this.isIdle = false;
    this.past.fill(0);
    this.dozing?.reset();
  }

  /** Whether the next `ticks` may repeat the last one unseen: it dozes, and they end no step. */
  canSkip(ticks: number): boolean {
    return this.dozing?.isAsleep === true && this.filled + ticks < this.bundle.manifest.timing.frames;
  }

  async add(tick: Tick): Promise<boolean> {
    const { frames, hop } = this.bundle.manifest.timing;
    this.window.set(tick, this.filled * tick.length);
    if (++this.filled < frames) return false;
    this.dozing?.watch(tick);
    const isBlank = !this.bundle.isVideo && this.window.every((value) => value === 0);
    if (!this.dozing?.isAsleep && !(this.isIdle && isBlank)) await this.run(isBlank);
    this.window.copyWithin(0, hop * tick.length);
    this.filled -= hop;
    return true;
  }

  private async run(isBlank: boolean): Promise<void> {
    if (!this.graph) return;
    const answer = await this.graph.run(this.inputs);
    // With nobody in view and a state that no longer changes, the answer cannot change either.
    this.isIdle = isBlank && this.past.every((value, at) => value === answer.next_past[at]);
    this.past.set(answer.next_past);
    this.scores = answer.scores;
    this.clipScores = answer.clip_scores;
    this.agoS = answer.ago_s;
  }
}

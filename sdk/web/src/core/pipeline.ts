import type { GestureEvent } from "../types.js";
import { Clock } from "./clock.js";
import { NONE } from "./numbers.js";
import { Trigger, type TriggerSettings } from "./trigger.js";
import type { Votes } from "./votes.js";

/** One resized frame, or one skeleton with its presence column. */
export type Tick = Uint8Array | Float32Array;

/** What a pipeline runs: a bundle's graph, or the matcher. Its arrays hold the last step's answers. */
export interface Model {
  readonly scores: Float32Array;
  readonly clipScores: Float32Array;
  /** Seconds since the gesture's start, and since its end. */
  readonly agoS: Float32Array;
  reset(): void;
  /** Returns whether the tick ended a step. */
  add(tick: Tick): Promise<boolean>;
}

/** What the last frame brought. It is reused from frame to frame. */
export class Outcome {
  event: GestureEvent | null = null;
  held: GestureEvent | null = null;
  released: GestureEvent | null = null;
  readonly scores: Float32Array;

  constructor(readonly labels: readonly string[]) {
    this.scores = new Float32Array(labels.length);
    this.scores[NONE] = 1;
  }
}

/** Is told how long each stage of a push took: `clock`, `resize` or `tracker`, `model` and `trigger`. */
export interface Stopwatch {
  start(): void;
  stop(stage: string): void;
}

/** The way from ticks to events for one model: the clock, the model and the trigger. Only `allowed` labels fire. */
export class Pipeline {
  readonly outcome: Outcome;
  readonly clock: Clock;
  stopwatch: Stopwatch | null = null;
  /** While a clip is classified, it is told each step. */
  votes: Votes | null = null;

  private readonly trigger: Trigger;
  private streamBeganS = 0;
  private nowS = 0;

  constructor(
    readonly labels: readonly string[],
    intervalS: number,
    settings: TriggerSettings,
    private readonly model: Model,
    allowed: readonly string[] | undefined,
  ) {
    this.outcome = new Outcome(labels);
    this.clock = new Clock(intervalS);
    const muted = labels.flatMap((label, index) => (allowed && !allowed.includes(label) ? [index] : []));
    this.trigger = new Trigger(settings, muted);
  }

  /** Returns how many ticks the frame fills. `feed` must follow. */
  advance(timeS: number): number {
    const { outcome } = this;
    this.stopwatch?.start();
    const filled = this.clock.advance(timeS);
    this.stopwatch?.stop("clock");
    if (filled > 0) this.nowS = timeS;
    outcome.event = outcome.released = null;
    if (this.clock.startedStream) {
      outcome.released = this.release(); // a hold does not outlast a gap in the stream
      this.model.reset();
      this.trigger.reset();
      outcome.scores.fill(0);
      outcome.scores[NONE] = 1;
      this.streamBeganS = timeS;
    }
    return filled;
  }

  async feed(tick: Tick, filled: number): Promise<void> {
    for (let count = 0; count < filled; count++) {
      this.stopwatch?.start();
      if (!(await this.model.add(tick))) continue;
      this.stopwatch?.stop("model");
      this.endStep();
    }
  }

  release(): GestureEvent | null {
    if (!this.outcome.held) return null;
    this.trigger.release();
    return this.takeRelease();
  }

  reset(): void {
    this.clock.reset();
    this.outcome.held = null;
    this.votes = null;
  }

  private endStep(): void {
    const { outcome, model, trigger, nowS } = this;
    outcome.scores.set(model.scores);
    this.votes?.add(model);
    this.stopwatch?.start();
    const fired = trigger.update(outcome.scores, nowS);
    this.stopwatch?.stop("trigger");
    if (trigger.released !== NONE) outcome.released = this.takeRelease();
    if (fired === NONE) return;
    const startS = Math.max(nowS - Math.max(model.agoS[0], 0), this.streamBeganS);
    const endS = fired === trigger.held ? nowS : Math.max(nowS - Math.max(model.agoS[1], 0), startS);
    outcome.event = { label: this.labels[fired], score: outcome.scores[fired], timeS: nowS, startS, endS };
    if (fired === trigger.held) outcome.held = outcome.event;
  }

  private takeRelease(): GestureEvent | null {
    const { held } = this.outcome;
    this.outcome.held = null;
    return held && { ...held, timeS: this.nowS, endS: this.trigger.releasedEndS };
  }
}

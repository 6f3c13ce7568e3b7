import { GestletError } from "../../errors.js";
import type { GestureEvent } from "../../types.js";
import { Clock } from "../clock.js";
import { TICK_S } from "../numbers.js";
import { MAX_TICKS } from "./examples.js";

/** The points of an example, when they began, and the trained model's events since then or still held. */
export interface Take {
  points: Float32Array;
  beganS: number;
  events: GestureEvent[];
}

/** The last seconds of a stream, from which a gesture can be taught. Only keypoints are kept. */
export class Recent {
  readonly clock = new Clock(TICK_S);
  private readonly ring: Float32Array;
  private events: GestureEvent[] = [];
  private held: GestureEvent | null = null;
  private ticks = 0;
  private lastS = 0;

  constructor(private readonly values: number) {
    this.ring = new Float32Array(MAX_TICKS * values);
  }

  reset(): void {
    this.clock.reset();
    this.ticks = 0;
  }

  note(points: Float32Array, trainedEvent: GestureEvent | null, held: GestureEvent | null, timeS: number): void {
    this.held = held;
    const filled = this.clock.advance(timeS);
    if (this.clock.startedStream) {
      this.ticks = 0;
      this.events = [];
    }
    for (let count = 0; count < filled; count++) this.ring.set(points, (this.ticks++ % MAX_TICKS) * this.values);
    if (filled > 0) this.lastS = timeS;
    if (trainedEvent && this.events.push(trainedEvent) > MAX_TICKS) this.events.shift();
  }

  /** Without the empty ticks at either end, but for one. Null if all are empty. */
  last(seconds: number): Take | null {
    const { ticks, values } = this;
    if (!(seconds > 0 && seconds <= MAX_TICKS * TICK_S)) {
      throw new GestletError(`An example is the last 0 to 60 seconds, got ${seconds}.`);
    }
    if (ticks === 0) throw new GestletError("No frame has been pushed yet. Push those that show the gesture.");
    const start = Math.max(ticks - Math.max(roundToEven(seconds / TICK_S), 1), 0);
    const asked = Array.from({ length: ticks - start }, (_, at) => start + at);
    const seen = asked.filter((tick) => this.pointsOf(tick).some(Number.isFinite));
    if (seen.length === 0) return null;
    const kept = asked.filter((tick) => tick >= seen[0] - 1 && tick <= seen[seen.length - 1] + 1);
    const points = new Float32Array(kept.length * values);
    for (const [at, tick] of kept.entries()) points.set(this.pointsOf(tick), at * values);
    const events = this.events.filter(({ timeS }) => timeS >= this.timeOf(start) || timeS === this.held?.timeS);
    return { points, beganS: this.timeOf(kept[0]), events };
  }

  private pointsOf(tick: number): Float32Array {
    const first = (tick % MAX_TICKS) * this.values;
    return this.ring.subarray(first, first + this.values);
  }

  private timeOf(tick: number): number {
    return this.lastS - (this.ticks - 1 - tick) * TICK_S;
  }
}

/** As Python rounds, since 1.5 seconds are exactly 22.5 ticks. */
function roundToEven(value: number): number {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

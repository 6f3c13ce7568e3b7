import { GestletError } from "../errors.js";

/** A jump in time larger than this, either way, starts a new stream. */
const MAX_GAP_S = 1.5;
/** A frame may serve a tick this share of an interval ahead of it, which absorbs jitter. */
const EARLY = 0.25;
/** A camera may pause now and then, but so many jumps in a row mean a wrong unit. */
const MAX_JUMPS = 8;
/** Ten seconds at 30 fps. */
const MAX_STALLS = 300;
/** Frames in a row that lie exactly 1 apart, as no camera's times do. */
const MAX_COUNTED = 8;
const ROUNDING_S = 1e-6;

/** Lays ticks `intervalS` apart from the first frame on, and counts those that each frame fills. */
export class Clock {
  /** Whether the last frame started a new stream. */
  startedStream = false;

  private originS = NaN;
  private lastS = NaN;
  private ticks = 0;

  // How many frames in a row have jumped ahead, stood still, or gone up by exactly 1.
  private jumps = 0;
  private stalls = 0;
  private counted = 0;

  constructor(private readonly intervalS: number) {}

  get hasStarted(): boolean {
    return !Number.isNaN(this.lastS);
  }

  /** No frame between the last one and this time fills a tick. */
  get dueS(): number {
    return this.hasStarted ? this.originS + (this.ticks - EARLY) * this.intervalS - ROUNDING_S : -Infinity;
  }

  reset(): void {
    this.lastS = NaN;
  }

  /** Returns how many ticks this frame fills; 0 means skip it. */
  advance(timeS: number): number {
    if (!Number.isFinite(timeS)) throw new GestletError(`timeS must be a finite number of seconds, got ${timeS}.`);
    const spacing = timeS - this.lastS; // NaN at the first frame
    this.counted = spacing === 1 ? this.counted + 1 : 0;
    this.startedStream = Number.isNaN(spacing) || Math.abs(spacing) > MAX_GAP_S;
    if (this.startedStream) return this.startStream(timeS, spacing);
    return spacing <= 0 ? this.stall() : this.moveOn(timeS);
  }

  private startStream(timeS: number, spacing: number): number {
    this.jumps = spacing > 0 ? this.jumps + 1 : 0;
    this.stalls = 0;
    this.originS = this.lastS = timeS;
    this.ticks = 1;
    if (this.jumps >= MAX_JUMPS) {
      const unit = spacing >= 1e6 ? "nanoseconds" : spacing >= 1e3 ? "microseconds" : "milliseconds";
      throw new GestletError(`Frames arrive ${spacing} apart, so timeS looks like ${unit}. Pass seconds.`);
    }
    return 1;
  }

  private stall(): number {
    if (++this.stalls >= MAX_STALLS) {
      throw new GestletError(`timeS has not advanced for ${MAX_STALLS} frames. Pass each frame's own time in seconds.`);
    }
    return 0;
  }

  private moveOn(timeS: number): number {
    this.lastS = timeS;
    this.jumps = this.stalls = 0;
    if (this.counted >= MAX_COUNTED) {
      throw new GestletError("timeS goes up by exactly 1 each frame, so it looks like a frame counter. Pass seconds.");
    }
    const due = Math.floor((timeS - this.originS) / this.intervalS + EARLY) + 1;
    const filled = due - this.ticks;
    this.ticks = due;
    return filled;
  }
}

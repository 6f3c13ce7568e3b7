import type { GestureEvent } from "../../types.js";
import type { Outcome } from "../pipeline.js";

const QUIET_S = 0.6;
const LINGERING_S = 0.3;
const LONGEST_WAIT_S = 1.5;

/** Joins the events of trained and of taught gestures, so that one movement fires once. arbiter.py has the reasons. */
export class Arbiter {
  held: GestureEvent | null = null;
  /** A trained event that a taught gesture may yet overrule. */
  waiting: GestureEvent | null = null;
  private taughtS = -Infinity;
  private taughtPoseS = -Infinity;

  constructor(private readonly trainedPoses: readonly string[]) {}

  reset(): void {
    this.held = this.waiting = null;
    this.taughtS = this.taughtPoseS = -Infinity;
  }

  /** Sets the event, the hold and the release of `joined`. */
  join(trained: Outcome, taught: Outcome, isUnderWay: boolean, timeS: number, joined: Outcome): void {
    joined.released = this.release(trained.released) ?? this.release(taught.released);
    if (trained.event && Math.abs(timeS - this.taughtS) > QUIET_S) this.waiting = trained.event;
    if (taught.held) this.taughtPoseS = timeS;
    const waits = this.waiting && !taught.event && !this.hasLapsed(this.waiting, trained, timeS) ? this.waiting : null;
    const waitsWithPose = waits !== null && this.trainedPoses.includes(waits.label);
    const mustWait = isUnderWay || (waitsWithPose && Math.abs(timeS - this.taughtPoseS) < LINGERING_S);
    this.waiting = mustWait ? waits : null;

    joined.event = taught.event ?? (waits && !mustWait ? { ...waits, timeS } : null);
    if (taught.event) this.taughtS = timeS;
    if (joined.event && (waitsWithPose || joined.event === taught.held)) {
      joined.released ??= this.endHold(timeS);
      this.held = joined.event;
    }
    joined.held = this.held;
  }

  endHold(timeS: number): GestureEvent | null {
    const { held } = this;
    this.held = null;
    return held && { ...held, timeS, endS: timeS };
  }

  /** Only a hold that the app was told of is released. */
  release(released: GestureEvent | null): GestureEvent | null {
    const { held } = this;
    if (!released || !held || released.label !== held.label || released.startS !== held.startS) return null;
    this.held = null;
    return released;
  }

  private hasLapsed(event: GestureEvent, trained: Outcome, timeS: number): boolean {
    if (this.trainedPoses.includes(event.label)) return trained.held !== event;
    return Math.abs(timeS - event.timeS) > LONGEST_WAIT_S;
  }
}

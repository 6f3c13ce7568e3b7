import { GestletError } from "../errors.js";
import type { ManifestTrigger } from "../types.js";
import { NONE } from "./numbers.js";

/** At the ends of the scale, this moves a threshold of 0.5 to 0.06 or 0.94. */
const MAX_ODDS_FACTOR = 16;

export type TriggerSettings = Required<ManifestTrigger>;

/** Fills in what an older manifest lacks, and moves both thresholds. A sensitivity of 0.5 keeps them. */
export function triggerSettings(given: ManifestTrigger, sensitivity = 0.5): TriggerSettings {
  if (!(sensitivity >= 0 && sensitivity <= 1)) {
    throw new GestletError(`sensitivity must be between 0 and 1, got ${sensitivity}.`);
  }
  const factor = MAX_ODDS_FACTOR ** (1 - 2 * sensitivity);
  const moved = (threshold: number) => (threshold * factor) / (threshold * factor + (1 - threshold));
  const usual = { repeat_s: 0.5, returns: [], return_s: 0, held: [], hold_steps: 1, release_steps: 1 };
  return { ...usual, ...given, fire_at: moved(given.fire_at), rearm_below: moved(given.rearm_below) };
}

/**
 * Turns scores into one event per gesture, and follows a held pose until it is released.
 *
 * The gestures in `muted` never fire, and swallow nothing but their own return.
 */
export class Trigger {
  /** The pose that is being held, or 0. */
  held = NONE;
  /** The hold that the last `update` ended, or 0. */
  released = NONE;
  /** The time of the last step that still showed that pose. */
  releasedEndS = 0;

  // The gestures that have fired and may not fire again yet: when each fired, when its score was
  // last high, and for how many steps it has been low since.
  private readonly spent = new Map<number, Spent>();

  // The best gesture, and for how many steps in a row it has scored enough to fire.
  private leader = NONE;
  private streak = 0;

  private lastFired = NONE;
  private lastFiredS = -Infinity;
  private returnsUntilS = -Infinity;

  constructor(
    private readonly settings: TriggerSettings,
    private readonly muted: readonly number[] = [],
  ) {}

  reset(): void {
    this.spent.clear();
    this.streak = 0;
    this.lastFiredS = this.returnsUntilS = -Infinity;
    this.held = this.released = NONE;
  }

  /** Takes one step's scores, `none` first, and returns the index of the gesture that fires, or 0. */
  update(scores: Float32Array, timeS: number): number {
    this.released = NONE;
    if (scores.length === 1) return NONE;
    let best = NONE + 1;
    for (let gesture = NONE + 1; gesture < scores.length; gesture++) {
      this.rearm(gesture, scores[gesture], timeS);
      if (scores[gesture] > scores[best]) best = gesture;
    }
    if (!(scores[best] >= this.settings.fire_at)) {
      this.streak = 0;
      return NONE;
    }
    this.streak = best === this.leader ? this.streak + 1 : 1;
    this.leader = best;
    const stepsNeeded = this.isPose(best) ? this.settings.hold_steps : this.settings.steps;
    return this.streak < stepsNeeded || this.spent.has(best) ? NONE : this.fire(best, timeS);
  }

  /** Ends any hold now, and says so in `released`. */
  release(): void {
    const hold = this.spent.get(this.held);
    if (!hold) return;
    this.released = this.held;
    this.releasedEndS = hold.seenS;
    this.spent.delete(this.held);
    this.held = NONE;
  }

  private isPose(gesture: number): boolean {
    return this.settings.held.includes(gesture);
  }

  private fire(gesture: number, timeS: number): number {
    this.spent.set(gesture, { firedS: timeS, seenS: timeS, lowSteps: 0 });
    if (this.isPose(gesture)) {
      this.release();
    } else if (this.swallows(gesture, timeS)) {
      return NONE;
    } else {
      this.lastFired = gesture;
      this.lastFiredS = timeS;
      this.returnsUntilS = timeS + this.settings.return_s;
    }
    if (this.muted.includes(gesture)) return NONE;
    if (this.isPose(gesture)) this.held = gesture;
    return gesture;
  }

  private rearm(gesture: number, score: number, timeS: number): void {
    const spent = this.spent.get(gesture);
    if (!spent) return;
    if (score >= this.settings.rearm_below) {
      spent.lowSteps = 0;
      spent.seenS = timeS;
      return;
    }
    spent.lowSteps++;
    const nextStepS = timeS + (timeS - spent.seenS);
    const isOver = this.isPose(gesture)
      ? spent.lowSteps >= this.settings.release_steps
      : spent.lowSteps > 1 || nextStepS - spent.firedS >= this.settings.repeat_s;
    if (!isOver) return;
    if (gesture === this.held) this.release();
    else this.spent.delete(gesture);
  }

  private swallows(gesture: number, timeS: number): boolean {
    const { lastFired, settings } = this;
    if (timeS < this.returnsUntilS && settings.returns.some(([out, back]) => out === lastFired && back === gesture)) {
      this.returnsUntilS = timeS + settings.return_s; // the rhythm goes on
      return true;
    }
    return gesture !== lastFired && !this.muted.includes(lastFired) && timeS < this.lastFiredS + settings.quiet_s;
  }
}

interface Spent {
  firedS: number;
  seenS: number;
  lowSteps: number;
}

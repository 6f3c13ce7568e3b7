import type { Hand } from "../../types.js";
import { clamp, XYZ } from "../numbers.js";

const WRIST = 0;
const THUMB_TIP = 4;
const INDEX_TIP = 8;
const KNUCKLES = [5, 9, 13, 17];
const CLOSED = 0.25;
const WIDE = 1.25;

const REST_CUTOFF_HZ = 0.6;
const CUTOFF_HZ_PER_SPEED = 2.5;
const SPEED_CUTOFF_HZ = 1.5;

/** Turns a hand's jittery points into a steady pointer and pinch. pointer.py gives the reasons. */
export class SteadyHand {
  private readonly tip = new OneEuroFilter();
  private readonly gap = new OneEuroFilter();

  reset(): void {
    this.tip.reset();
    this.gap.reset();
  }

  update(points: Float32Array, isRight: boolean, size: { width: number; height: number }, timeS: number): Hand {
    const { tip, gap } = this;
    const along = (axis: number, first: number, second: number) =>
      points[XYZ * first + axis] - points[XYZ * second + axis];
    const apart = (first: number, second: number) => Math.hypot(along(0, first, second), along(1, first, second));
    const toKnuckles = KNUCKLES.reduce((all, at) => all + Math.hypot(apart(WRIST, at), along(2, WRIST, at)), 0);
    const palm = Math.max(toKnuckles / KNUCKLES.length, 1);
    tip.update(points[XYZ * INDEX_TIP], points[XYZ * INDEX_TIP + 1], timeS, palm);
    gap.update(apart(THUMB_TIP, INDEX_TIP) / palm, 0, timeS, 1);
    return {
      side: isRight ? "right" : "left",
      points,
      pointer: [clamp(tip.x / size.width, 0, 1), clamp(tip.y / size.height, 0, 1)],
      pinch: clamp((gap.x - CLOSED) / (WIDE - CLOSED), 0, 1),
    };
  }
}

/** Smooths much at rest and little in movement. */
class OneEuroFilter {
  x = 0;
  y = 0;
  private speedX = 0;
  private speedY = 0;
  private lastS = NaN;

  reset(): void {
    this.lastS = NaN;
    this.speedX = this.speedY = 0;
  }

  update(x: number, y: number, timeS: number, palm: number): void {
    const elapsedS = timeS - this.lastS;
    if (Number.isNaN(elapsedS)) {
      this.x = x;
      this.y = y;
    } else if (elapsedS > 0) {
      const speedShare = share(SPEED_CUTOFF_HZ, elapsedS);
      this.speedX += speedShare * ((x - this.x) / elapsedS / palm - this.speedX);
      this.speedY += speedShare * ((y - this.y) / elapsedS / palm - this.speedY);
      const placeShare = share(REST_CUTOFF_HZ + CUTOFF_HZ_PER_SPEED * Math.hypot(this.speedX, this.speedY), elapsedS);
      this.x += placeShare * (x - this.x);
      this.y += placeShare * (y - this.y);
    }
    this.lastS = timeS;
  }
}

function share(cutoffHz: number, elapsedS: number): number {
  return 1 / (1 + 1 / (2 * Math.PI * cutoffHz * elapsedS));
}

import type { Picture } from "../picture.js";
import { Crop } from "./crop.js";
import { Movement, TILE, WIDE } from "./movement.js";

const TWO_TILES = 0.8;
const LOOKS = ["middleWindow", "closeWindow", "wideWindow"] as const;
const SEARCHES_PER_S = 3;
const SAVED_SEARCHES = 6;
const SWEEP_INTERVAL_S = 3;
const MAX_SWEEP_INTERVAL_S = 10;
const QUIET_AFTER_S = 1;
const QUIET_INTERVAL_S = 0.12;

/** Decides when and where the detector looks, in one stream. search.py gives the reasons. */
export class Search {
  private readonly movement = new Movement();
  private budget = SAVED_SEARCHES;
  private budgetS = -Infinity;
  private comparedS = -Infinity;
  private sweptS = 0;
  private movedS = 0;
  private sweeps = 0;
  private turn = 0;
  private hasLooked = false;

  /** Pays for one search, if the budget allows it. */
  spend(timeS: number, price: number): boolean {
    if (!this.canPay(timeS, price)) return false;
    this.budget -= price;
    return true;
  }

  /** Where to search this frame, if anywhere. Movement in `hands` calls for no search. */
  plan(picture: Picture, timeS: number, hands: readonly Crop[], price: number): Crop[] {
    if (!this.hasLooked) {
      this.hasLooked = true;
      this.movement.start(picture);
      this.sweptS = this.budgetS = this.movedS = timeS;
      const windows = tiles(picture);
      this.budget -= windows.length;
      return windows;
    }
    if (!this.canPay(timeS, price)) return [];
    if (timeS - this.movedS < QUIET_AFTER_S || timeS - this.comparedS >= QUIET_INTERVAL_S) {
      this.comparedS = timeS;
      if (this.movement.note(picture, hands)) this.movedS = timeS;
    }
    const window = this.nextWindow(picture, timeS);
    if (!window) return [];
    this.budget -= price;
    return [window];
  }

  private nextWindow(picture: Picture, timeS: number): Crop | null {
    const quietS = Math.max(this.sweptS - this.movedS, 0);
    if (timeS - this.sweptS >= Math.min(SWEEP_INTERVAL_S + quietS, MAX_SWEEP_INTERVAL_S)) {
      this.sweptS = timeS;
      const windows = tiles(picture);
      return windows[++this.sweeps % windows.length];
    }
    for (let tries = 0; tries < LOOKS.length; tries++) {
      const window = this.movement[LOOKS[this.turn]](picture);
      this.turn = (this.turn + 1) % LOOKS.length;
      if (window) return window;
    }
    return null;
  }

  private canPay(timeS: number, price: number): boolean {
    this.budget = Math.min(this.budget + (timeS - this.budgetS) * SEARCHES_PER_S, SAVED_SEARCHES);
    this.budgetS = timeS;
    return this.budget >= price;
  }
}

/** The whole picture at two scales, and then in tiles. */
function tiles(picture: Picture): Crop[] {
  const whole = Crop.whole(picture);
  const places = (length: number) => (length > TWO_TILES * whole.side ? [0, 1] : [0.5]);
  const row = (y: number) => places(picture.right - picture.left).map((x) => Crop.window(picture, x, y, TILE));
  return [whole, Crop.window(picture, 0.5, 0.5, WIDE), ...places(picture.bottom - picture.top).flatMap(row)];
}

import { clamp } from "../numbers.js";
import type { Picture } from "../picture.js";
import { Crop } from "./crop.js";
import { Sampler } from "./sampler.js";

// Sides of windows, as shares of the picture's longer side.
export const WIDE = 1.4;
export const TILE = 2 / 3;
const CLOSE = 0.45;
const CLOSEST = 0.24;
const MARGIN = 0.4;

const SIDE = 64;
const CELLS = SIDE * SIDE;
const BLOCK = 8;
const BLOCKS = SIDE / BLOCK;
const CHANGED_LEVELS = 14;
const CHANGED_CELLS = 4;
const SMALL_MOVEMENT_CELLS = 120;

/** The cells of a thumbnail that have changed, and still await a look at each scale. search.py gives the reasons. */
export class Movement {
  private readonly sampler = new Sampler(SIDE);
  private readonly thumbnail = new Uint8Array(CELLS);
  private readonly fresh = new Uint8Array(CELLS);
  private readonly differs = new Int32Array(CELLS);
  private readonly changed = new Int32Array(CELLS);
  private awaitsWide = false;
  private readonly awaitsMiddle = new Int32Array(CELLS);
  /** For how many close looks each changed cell has waited, plus one. */
  private readonly awaitsClose = new Int32Array(CELLS);

  start(picture: Picture): void {
    this.sampler.brightness(picture, Crop.whole(picture), this.thumbnail);
    this.awaitsWide = false;
    this.awaitsMiddle.fill(0);
    this.awaitsClose.fill(0);
  }

  /** Returns whether anything but `hands` has moved. */
  note(picture: Picture, hands: readonly Crop[]): boolean {
    const { fresh, thumbnail, differs, changed } = this;
    const whole = Crop.whole(picture);
    this.sampler.brightness(picture, whole, fresh);
    for (let cell = 0; cell < CELLS; cell++) {
      differs[cell] = Math.abs(fresh[cell] - thumbnail[cell]) > CHANGED_LEVELS ? 1 : 0;
    }
    if (countSet(differs) < CHANGED_CELLS) return false;
    for (let cell = 0; cell < CELLS; cell++) {
      changed[cell] = differs[cell] && this.hasNeighbour(cell) && isInside(picture, whole, cell) ? 1 : 0;
    }
    for (const hand of hands) clearUnder(hand, whole, changed);
    if (countSet(changed) < CHANGED_CELLS) return false;
    thumbnail.set(fresh);
    this.awaitsWide = true;
    for (let cell = 0; cell < CELLS; cell++) {
      this.awaitsMiddle[cell] |= changed[cell];
      this.awaitsClose[cell] = Math.max(this.awaitsClose[cell], changed[cell]);
    }
    return true;
  }

  wideWindow(picture: Picture): Crop | null {
    if (!this.awaitsWide) return null;
    this.awaitsWide = false;
    return Crop.window(picture, 0.5, 0.5, WIDE);
  }

  /** Around all that has changed. */
  middleWindow(picture: Picture): Crop | null {
    let [left, top, right, bottom] = [SIDE, SIDE, 0, 0];
    for (let cell = 0; cell < CELLS; cell++) {
      if (!this.awaitsMiddle[cell]) continue;
      left = Math.min(left, cell % SIDE);
      top = Math.min(top, rowOf(cell));
      right = Math.max(right, (cell % SIDE) + 1);
      bottom = Math.max(bottom, rowOf(cell) + 1);
    }
    if (right === 0) return null;
    this.awaitsMiddle.fill(0);
    const share = clamp(Math.max(right - left, bottom - top) / SIDE + MARGIN, TILE, 1);
    return Crop.window(picture, (left + right) / 2 / SIDE, (top + bottom) / 2 / SIDE, share);
  }

  /** At the block whose cells have waited longest in all. */
  closeWindow(picture: Picture): Crop | null {
    const { awaitsClose } = this;
    const waiting = countSet(awaitsClose);
    if (waiting < CHANGED_CELLS) return null;
    const waits = new Int32Array(BLOCKS * BLOCKS);
    for (let cell = 0; cell < CELLS; cell++) {
      waits[Math.floor(rowOf(cell) / BLOCK) * BLOCKS + Math.floor((cell % SIDE) / BLOCK)] += awaitsClose[cell];
    }
    const block = waits.indexOf(Math.max(...waits));
    const [x, y] = [((block % BLOCKS) + 0.5) / BLOCKS, (Math.floor(block / BLOCKS) + 0.5) / BLOCKS];
    const window = Crop.window(picture, x, y, waiting < SMALL_MOVEMENT_CELLS ? CLOSEST : CLOSE);
    clearUnder(window, Crop.whole(picture), awaitsClose);
    for (let cell = 0; cell < CELLS; cell++) if (awaitsClose[cell] > 0) awaitsClose[cell]++;
    return window;
  }

  private hasNeighbour(cell: number): boolean {
    const { differs } = this;
    return (
      (cell % SIDE > 0 && differs[cell - 1] > 0) ||
      (cell % SIDE < SIDE - 1 && differs[cell + 1] > 0) ||
      (cell >= SIDE && differs[cell - SIDE] > 0) ||
      (cell < CELLS - SIDE && differs[cell + SIDE] > 0)
    );
  }
}

function rowOf(cell: number): number {
  return Math.floor(cell / SIDE);
}

function countSet(cells: Int32Array): number {
  let count = 0;
  for (let cell = 0; cell < CELLS; cell++) if (cells[cell] > 0) count++;
  return count;
}

function isInside({ left, top, right, bottom }: Picture, whole: Crop, cell: number): boolean {
  const fromMiddle = (index: number) => (Math.abs(index + 0.5 - SIDE / 2) * whole.side) / SIDE;
  return fromMiddle(cell % SIDE) < (right - left) / 2 && fromMiddle(rowOf(cell)) < (bottom - top) / 2;
}

/** Clears the cells that `crop` would cover if it were upright. */
function clearUnder(crop: Crop, whole: Crop, cells: Int32Array): void {
  const reach = ((crop.side / whole.side) * SIDE) / 2;
  const span = (offset: number) => {
    const middle = (offset / whole.side + 0.5) * SIDE;
    return [clamp(Math.floor(middle - reach), 0, SIDE), clamp(Math.ceil(middle + reach), 0, SIDE)];
  };
  const [left, right] = span(crop.x - whole.x);
  const [top, bottom] = span(crop.y - whole.y);
  for (let row = top; row < bottom; row++) cells.fill(0, row * SIDE + left, row * SIDE + right);
}

import type { Picture } from "../picture.js";
import type { Crop } from "./crop.js";
import { Sampler } from "./sampler.js";

// stillness.py gives the reasons.
const MAX_AGE_S = 0.45;
const CHANGED_CELLS = 6;
const MIN_CHANGED_LEVELS = 10;
const CHANGED_CONTRAST = 0.4;

/** The brightness of a crop at one moment. It tells whether a hand or a body may have moved since it was read. */
export class Snapshot {
  private readonly sampler: Sampler;
  private readonly levels: Uint8Array;
  private readonly laterLevels: Uint8Array;
  private crop: Crop | null = null;
  private timeS = 0;
  private limit = 0;

  constructor(cells: number) {
    this.sampler = new Sampler(cells);
    this.levels = new Uint8Array(cells * cells);
    this.laterLevels = new Uint8Array(cells * cells);
  }

  take(picture: Picture, crop: Crop, timeS: number): void {
    const { levels } = this;
    this.sampler.brightness(picture, crop, levels);
    this.crop = crop;
    this.timeS = timeS;
    let sum = 0;
    let squares = 0;
    for (const level of levels) {
      sum += level;
      squares += level * level;
    }
    const deviation = Math.sqrt(levels.length * squares - sum * sum) / levels.length;
    this.limit = Math.max(MIN_CHANGED_LEVELS, CHANGED_CONTRAST * deviation);
  }

  stillHolds(picture: Picture, timeS: number): boolean {
    const { crop, levels, laterLevels, limit } = this;
    if (!crop || timeS - this.timeS >= MAX_AGE_S) return false;
    this.sampler.brightness(picture, crop, laterLevels);
    let changed = 0;
    for (let cell = 0; cell < levels.length; cell++) if (Math.abs(laterLevels[cell] - levels[cell]) > limit) changed++;
    return changed < CHANGED_CELLS;
  }
}

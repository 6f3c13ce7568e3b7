import { clamp } from "./numbers.js";

const WHITE = 255;
const NO_CHROMA = 128;
const VIDEO_BLACK = 16;
const VIDEO_LUMA_SPAN = 219;

// In 256ths.
const RED_PER_CR = 359;
const GREEN_PER_CB = -88;
const GREEN_PER_CR = -183;
const BLUE_PER_CB = 454;

/** Turns a frame's levels into full-range RGB, by BT.601. In video range, luma runs from 16 to 235. */
export class Levels {
  /** The full-range value of each level. */
  readonly full: Uint8Array;
  private readonly chroma: Int16Array;

  constructor(isVideoRange: boolean) {
    const stretched = (level: number) =>
      (clamp(level - VIDEO_BLACK, 0, VIDEO_LUMA_SPAN) * WHITE + (VIDEO_LUMA_SPAN >> 1)) / VIDEO_LUMA_SPAN;
    const gain = isVideoRange ? 73 : 64; // in 64ths
    this.full = Uint8Array.from({ length: WHITE + 1 }, (_, level) => (isVideoRange ? stretched(level) : level));
    this.chroma = Int16Array.from({ length: WHITE + 1 }, (_, level) => ((level - NO_CHROMA) * gain) >> 6);
  }

  /** Writes red, green and blue from `at` on. The array clamps them. */
  putTinted(into: Uint8ClampedArray, at: number, lumaLevel: number, cbLevel: number, crLevel: number): void {
    const luma = this.full[lumaLevel];
    const cb = this.chroma[cbLevel];
    const cr = this.chroma[crLevel];
    into[at] = luma + ((RED_PER_CR * cr) >> 8);
    into[at + 1] = luma + ((GREEN_PER_CB * cb + GREEN_PER_CR * cr) >> 8);
    into[at + 2] = luma + ((BLUE_PER_CB * cb) >> 8);
  }
}

export const FULL_RANGE = new Levels(false);
export const VIDEO_RANGE = new Levels(true);

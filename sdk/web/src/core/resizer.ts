import type { Chroma } from "./frame.js";
import { RGB_CHANNELS } from "./numbers.js";
import type { Layout, Picture } from "./picture.js";

// BT.601's weights, in 256ths.
const RED_WEIGHT = 77;
const GREEN_WEIGHT = 150;
const BLUE_WEIGHT = 29;

/**
 * Any frame to the model's square, byte for byte as in Python.
 *
 * Each output pixel is the mean of 2×2 samples. docs/hosts.md gives the arithmetic.
 */
export class Resizer {
  /** The last frame's upright luma or RGB, centred on black. */
  readonly square: Uint8Array;
  private readonly clamped: Uint8ClampedArray;
  private readonly samples: Samples;
  private readonly chromaSamples: Samples;

  constructor(
    private readonly size: number,
    private readonly colour: boolean,
  ) {
    this.square = new Uint8Array(size * size * (colour ? RGB_CHANNELS : 1));
    this.clamped = new Uint8ClampedArray(this.square.buffer);
    this.samples = new Samples(size);
    this.chromaSamples = new Samples(size);
  }

  resize(picture: Picture): void {
    const { size, samples } = this;
    const { chroma } = picture;
    this.square.fill(0);
    samples.place(picture, picture.layout);
    if (this.colour && chroma) this.chromaSamples.place(picture, picture.chromaLayout);
    for (let y = 0; y < samples.down; y++) {
      const first = (((size - samples.down) >> 1) + y) * size + ((size - samples.across) >> 1);
      if (this.colour && chroma) this.tintedRow(picture, chroma, y, first);
      else if (this.colour) this.colourRow(picture, y, first);
      else if (picture.packing.bytes === 1) this.lumaRow(picture, y, first);
      else this.weightedRow(picture, y, first);
    }
  }

  private lumaRow({ pixels, levels: { full } }: Picture, y: number, first: number): void {
    const { square } = this;
    const { columns, rows, across } = this.samples;
    const upper = rows[2 * y];
    const lower = rows[2 * y + 1];
    for (let x = 0; x < across; x++) {
      const left = columns[2 * x];
      const right = columns[2 * x + 1];
      const sum = pixels[upper + left] + pixels[upper + right] + pixels[lower + left] + pixels[lower + right];
      square[first + x] = full[(sum + 2) >> 2];
    }
  }

  private weightedRow({ pixels, packing }: Picture, y: number, first: number): void {
    const { square, samples } = this;
    for (let x = 0; x < samples.across; x++) {
      const weighted =
        RED_WEIGHT * samples.sum(pixels, x, y, packing.red) +
        GREEN_WEIGHT * samples.sum(pixels, x, y, packing.green) +
        BLUE_WEIGHT * samples.sum(pixels, x, y, packing.blue);
      square[first + x] = (weighted + 512) >> 10; // four samples, in 256ths, rounded
    }
  }

  private colourRow({ pixels, packing }: Picture, y: number, first: number): void {
    const { square, samples } = this;
    for (let x = 0; x < samples.across; x++) {
      const at = RGB_CHANNELS * (first + x);
      square[at] = samples.mean(pixels, x, y, packing.red);
      square[at + 1] = samples.mean(pixels, x, y, packing.green);
      square[at + 2] = samples.mean(pixels, x, y, packing.blue);
    }
  }

  private tintedRow({ pixels, levels }: Picture, chroma: Chroma, y: number, first: number): void {
    const { samples, chromaSamples } = this;
    for (let x = 0; x < samples.across; x++) {
      const cb = chromaSamples.mean(pixels, x, y, chroma.u);
      const cr = chromaSamples.mean(pixels, x, y, chroma.v);
      levels.putTinted(this.clamped, RGB_CHANNELS * (first + x), samples.mean(pixels, x, y, 0), cb, cr);
    }
  }
}

/** Where the samples lie in one plane: two columns and two rows for each output pixel. */
class Samples {
  readonly columns: Int32Array;
  readonly rows: Int32Array;

  // How many of the square's pixels the picture takes up.
  across = 0;
  down = 0;

  constructor(private readonly size: number) {
    this.columns = new Int32Array(2 * size);
    this.rows = new Int32Array(2 * size);
  }

  place({ left, top, right, bottom }: Picture, layout: Layout): void {
    const longest = Math.max(right - left, bottom - top);
    this.across = this.spread(this.columns, layout.columns, left, right - left, longest);
    this.down = this.spread(this.rows, layout.rows, top, bottom - top, longest);
  }

  sum(pixels: Picture["pixels"], x: number, y: number, offset: number): number {
    const left = this.columns[2 * x] + offset;
    const right = this.columns[2 * x + 1] + offset;
    const upper = this.rows[2 * y];
    const lower = this.rows[2 * y + 1];
    return pixels[upper + left] + pixels[upper + right] + pixels[lower + left] + pixels[lower + right];
  }

  mean(pixels: Picture["pixels"], x: number, y: number, offset: number): number {
    return (this.sum(pixels, x, y, offset) + 2) >> 2;
  }

  private spread(samples: Int32Array, offsets: Int32Array, start: number, length: number, longest: number): number {
    const pixels = Math.max(Math.floor((2 * this.size * length + longest) / (2 * longest)), 1);
    for (let sample = 0; sample < 2 * pixels; sample++) {
      samples[sample] = offsets[start + Math.floor(((2 * sample + 1) * length) / (4 * pixels))];
    }
    return pixels;
  }
}

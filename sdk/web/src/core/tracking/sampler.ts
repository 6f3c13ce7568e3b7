import { clamp, RGB_CHANNELS } from "../numbers.js";
import type { Picture } from "../picture.js";
import type { Crop } from "./crop.js";

const FRACTION_BITS = 12;
/** The nearest pixel would turn a smaller crop into blocks. */
const SMALL_SIDE = 80;

/** Samples crops at `size` by `size` places, byte for byte as in Python. docs/tracker-hosts.md gives the arithmetic. */
export class Sampler {
  // What a place's column and its row each add to its x and y, in 4096ths of a pixel.
  private readonly columnX: Int32Array;
  private readonly columnY: Int32Array;
  private readonly rowX: Int32Array;
  private readonly rowY: Int32Array;
  private readonly corners = new Uint8ClampedArray(4 * RGB_CHANNELS);

  constructor(private readonly size: number) {
    this.columnX = new Int32Array(size);
    this.columnY = new Int32Array(size);
    this.rowX = new Int32Array(size);
    this.rowY = new Int32Array(size);
  }

  /** The region's edge repeats outwards. */
  rgb(picture: Picture, crop: Crop, into: Uint8ClampedArray): void {
    const { size, columnX, columnY, rowX, rowY } = this;
    const isSmall = crop.side < SMALL_SIDE;
    this.place(crop);
    for (let row = 0, at = 0; row < size; row++) {
      for (let column = 0; column < size; column++, at += RGB_CHANNELS) {
        const x = columnX[column] + rowX[row];
        const y = columnY[column] + rowY[row];
        if (isSmall) this.putInterpolated(picture, x, y, into, at);
        else putPixel(picture, x >> FRACTION_BITS, y >> FRACTION_BITS, into, at);
      }
    }
  }

  /** Green or luma alone. It is enough to notice movement. */
  brightness(picture: Picture, crop: Crop, into: Uint8Array): void {
    const { size, columnX, columnY, rowX, rowY } = this;
    const { pixels, left, top, right, bottom } = picture;
    const { columns, rows } = picture.layout;
    const { green } = picture.packing;
    this.place(crop);
    for (let row = 0, at = 0; row < size; row++) {
      for (let column = 0; column < size; column++, at++) {
        const x = clamp((columnX[column] + rowX[row]) >> FRACTION_BITS, left, right - 1);
        const y = clamp((columnY[column] + rowY[row]) >> FRACTION_BITS, top, bottom - 1);
        into[at] = pixels[columns[x] + rows[y] + green];
      }
    }
  }

  private place(crop: Crop): void {
    for (let index = 0; index < this.size; index++) {
      const step = (index + 0.5) / this.size - 0.5;
      this.columnX[index] = fixedPoint(crop.x + step * crop.acrossX);
      this.columnY[index] = fixedPoint(crop.y + step * crop.acrossY);
      this.rowX[index] = fixedPoint(-step * crop.acrossY);
      this.rowY[index] = fixedPoint(step * crop.acrossX);
    }
  }

  /** Bilinear, with weights in 16ths. */
  private putInterpolated(picture: Picture, fixedX: number, fixedY: number, into: Uint8ClampedArray, at: number): void {
    const { corners } = this;
    const x = (fixedX >> (FRACTION_BITS - 4)) - 8;
    const y = (fixedY >> (FRACTION_BITS - 4)) - 8;
    for (let corner = 0; corner < 4; corner++) {
      putPixel(picture, (x >> 4) + (corner & 1), (y >> 4) + (corner >> 1), corners, RGB_CHANNELS * corner);
    }
    const right = x & 15;
    const down = y & 15;
    for (let channel = 0; channel < RGB_CHANNELS; channel++) {
      const upper = (16 - right) * corners[channel] + right * corners[RGB_CHANNELS + channel];
      const lower = (16 - right) * corners[2 * RGB_CHANNELS + channel] + right * corners[3 * RGB_CHANNELS + channel];
      into[at + channel] = ((16 - down) * upper + down * lower + 128) >> 8;
    }
  }
}

function fixedPoint(place: number): number {
  return Math.floor(place * (1 << FRACTION_BITS));
}

function putPixel(picture: Picture, anyX: number, anyY: number, into: Uint8ClampedArray, at: number): void {
  const { pixels, packing, chroma, layout, chromaLayout } = picture;
  const x = clamp(anyX, picture.left, picture.right - 1);
  const y = clamp(anyY, picture.top, picture.bottom - 1);
  const source = layout.columns[x] + layout.rows[y];
  if (chroma) {
    const tint = chromaLayout.columns[x] + chromaLayout.rows[y];
    picture.levels.putTinted(into, at, pixels[source], pixels[chroma.u + tint], pixels[chroma.v + tint]);
  } else {
    into[at] = pixels[source + packing.red];
    into[at + 1] = pixels[source + packing.green];
    into[at + 2] = pixels[source + packing.blue];
  }
}

import { GestletError } from "../errors.js";
import type { Region } from "../types.js";
import { type Chroma, type Frame, MIN_SIDE, type Packing, storageOf } from "./frame.js";
import { FULL_RANGE, VIDEO_RANGE } from "./levels.js";

const WHOLE: Region = [0, 0, 1, 1];

/** Where each upright column and row lies in a plane, in bytes. A chroma plane has one value for 2 pixels each way. */
export class Layout {
  columns: Int32Array = new Int32Array(0);
  rows: Int32Array = new Int32Array(0);
  private rotation = -1;
  private mirrored = false;
  private rowStride = 0;
  private pixelStride = 0;

  constructor(private readonly subsampling: number) {}

  place(picture: Picture, rotation: number, mirrored: boolean, rowStride: number, pixelStride: number): void {
    const { width, height } = picture;
    const isSameSize = this.columns.length === width && this.rows.length === height;
    const isSameWay = rotation === this.rotation && mirrored === this.mirrored;
    if (isSameSize && isSameWay && rowStride === this.rowStride && pixelStride === this.pixelStride) return;
    Object.assign(this, { rotation, mirrored, rowStride, pixelStride });
    const isTurned = rotation % 180 !== 0;
    const runsLeft = (rotation === 90 || rotation === 180) !== mirrored;
    this.columns = this.offsets(width, runsLeft, isTurned ? rowStride : pixelStride);
    this.rows = this.offsets(height, rotation >= 180, isTurned ? pixelStride : rowStride);
  }

  private offsets(length: number, backwards: boolean, stride: number): Int32Array {
    const offset = (at: number) => Math.floor((backwards ? length - 1 - at : at) / this.subsampling) * stride;
    return Int32Array.from({ length }, (_, at) => offset(at));
  }
}

/**
 * The present frame, as if it were upright. It is set anew for each frame.
 *
 * The pixel at x and y lies at `layout.columns[x] + layout.rows[y]` in `pixels`.
 */
export class Picture {
  pixels: Uint8Array | Uint8ClampedArray = new Uint8Array(0);
  packing: Packing = { bytes: 1, red: 0, green: 0, blue: 0 };
  chroma: Chroma | null = null;
  levels = FULL_RANGE;
  readonly layout = new Layout(1);
  readonly chromaLayout = new Layout(2);
  width = 0;
  height = 0;

  // The region in pixels. Its right and bottom edges are excluded.
  left = 0;
  top = 0;
  right = 0;
  bottom = 0;

  private fill: Frame["fill"];

  constructor(
    private readonly mirrored = false,
    private readonly region: Region = WHOLE,
  ) {
    const [left, top, right, bottom] = Array.isArray(region) ? (region as Region) : [NaN, NaN, NaN, NaN];
    if (!(0 <= left && left < right && right <= 1 && 0 <= top && top < bottom && bottom <= 1)) {
      throw new GestletError(`A region is [left, top, right, bottom], from 0 to 1; got ${JSON.stringify(region)}.`);
    }
  }

  set(frame: Frame): this {
    const { data, width, height, format = "rgba", rotation = 0 } = frame;
    const { packing, rowStride, chroma, byteLength } = storageOf(frame);
    if (![0, 90, 180, 270].includes(rotation)) {
      throw new GestletError(`rotation must be 0, 90, 180 or 270, got ${rotation}.`);
    }
    if (data.length < byteLength) {
      throw new GestletError(
        `${data.length} bytes do not hold a ${format} frame of ${width}×${height}. Pass its own format and rowStride.`,
      );
    }
    this.pixels = data;
    this.fill = frame.fill;
    this.packing = packing;
    this.chroma = chroma;
    this.levels = chroma && !frame.fullRange ? VIDEO_RANGE : FULL_RANGE;
    this.width = rotation % 180 === 0 ? width : height;
    this.height = rotation % 180 === 0 ? height : width;
    const mirrored = this.mirrored !== (frame.flip ?? false);
    this.layout.place(this, rotation, mirrored, rowStride, packing.bytes);
    if (chroma) this.chromaLayout.place(this, rotation, mirrored, chroma.rowStride, chroma.pixelStride);
    this.placeRegion();
    return this;
  }

  /** Must come before `pixels` are read. */
  async load(): Promise<void> {
    const { fill } = this;
    this.fill = undefined;
    await fill?.();
  }

  private placeRegion(): void {
    this.left = Math.round(this.region[0] * this.width);
    this.top = Math.round(this.region[1] * this.height);
    this.right = Math.round(this.region[2] * this.width);
    this.bottom = Math.round(this.region[3] * this.height);
    if (Math.min(this.right - this.left, this.bottom - this.top) < MIN_SIDE) {
      throw new GestletError(`Each side of the region needs ${MIN_SIDE} pixels of the picture. Choose a larger one.`);
    }
  }
}

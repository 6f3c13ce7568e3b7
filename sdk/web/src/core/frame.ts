import { GestletError } from "../errors.js";
import type { PixelFormat, Pixels } from "../types.js";

// Python's limits.
export const MIN_SIDE = 16;
const MAX_SIDE = 16384;

/** The bytes of a pixel, and where its red, green and blue lie. A single byte serves for all three. */
const PACKINGS = {
  rgba: { bytes: 4, red: 0, green: 1, blue: 2 },
  bgra: { bytes: 4, red: 2, green: 1, blue: 0 },
  rgb: { bytes: 3, red: 0, green: 1, blue: 2 },
  bgr: { bytes: 3, red: 2, green: 1, blue: 0 },
  gray: { bytes: 1, red: 0, green: 0, blue: 0 },
  nv12: { bytes: 1, red: 0, green: 0, blue: 0 },
  i420: { bytes: 1, red: 0, green: 0, blue: 0 },
} satisfies Record<PixelFormat, unknown>;

export type Packing = (typeof PACKINGS)[PixelFormat];

/** Where the Cb and Cr planes begin in a frame's bytes, and their strides. */
export interface Chroma {
  u: number;
  v: number;
  rowStride: number;
  pixelStride: number;
}

/** How a frame lies in memory. */
export interface Storage {
  packing: Packing;
  rowStride: number;
  chroma: Chroma | null;
  byteLength: number;
}

export interface Frame extends Pixels {
  /** Whether it is to be flipped left to right once it is upright, as a `VideoFrame` may ask. */
  flip?: boolean | undefined;
  /** Copies the pixels into `data`. It is called only if they are needed. */
  fill?: () => Promise<unknown>;
}

export function storageOf({ width, height, format = "rgba", rowStride: given }: Omit<Pixels, "data">): Storage {
  if (!Object.hasOwn(PACKINGS, format)) {
    throw new GestletError(`format must be one of ${Object.keys(PACKINGS).join(", ")}; got ${format}.`);
  }
  if (![width, height].every((side) => Number.isInteger(side) && side >= MIN_SIDE && side <= MAX_SIDE)) {
    throw new GestletError(`The frame is ${width}×${height}; each side must have ${MIN_SIDE} to ${MAX_SIDE} pixels.`);
  }
  const packing = PACKINGS[format];
  const rowStride = given ?? width * packing.bytes;
  if (!Number.isInteger(rowStride) || rowStride < width * packing.bytes) {
    throw new GestletError(`A rowStride of ${rowStride} bytes does not hold ${width} pixels of ${format}.`);
  }
  if (format !== "nv12" && format !== "i420") {
    const byteLength = (height - 1) * rowStride + width * packing.bytes; // the last row needs no padding
    return { packing, rowStride, chroma: null, byteLength };
  }
  const u = height * rowStride;
  const halfStride = Math.ceil(rowStride / 2);
  const planeBytes = halfStride * Math.ceil(height / 2);
  const chroma =
    format === "nv12"
      ? { u, v: u + 1, rowStride: 2 * halfStride, pixelStride: 2 }
      : { u, v: u + planeBytes, rowStride: halfStride, pixelStride: 1 };
  // Odd padding is not rounded up, so that both planes of NV12 keep one stride.
  if (format === "nv12" && rowStride > width) chroma.rowStride = rowStride;
  const planes = format === "nv12" ? 1 : 2;
  return { packing, rowStride, chroma, byteLength: u + planes * chroma.rowStride * Math.ceil(height / 2) };
}

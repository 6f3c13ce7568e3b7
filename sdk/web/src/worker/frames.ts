import { type Frame, type Storage, storageOf } from "../core/frame.js";
import { GestletError } from "../errors.js";
import type { SentFrame } from "../messages.js";
import type { PixelFormat } from "../types.js";

/** The formats that are read as they are. Any other is drawn on a canvas. */
const FORMATS: Partial<Record<string, PixelFormat>> = {
  I420: "i420",
  NV12: "nv12",
  RGBA: "rgba",
  RGBX: "rgba",
  BGRA: "bgra",
  BGRX: "bgra",
};

/** Newer browsers leave a camera's frame as the sensor gave it, and say how to turn it. */
type TurnedFrame = VideoFrame & { rotation?: number; flip?: boolean };

/** Describes the frames that the page sends. Their pixels are copied only on demand, into one buffer. */
export class FrameReader {
  private buffer = new Uint8Array(0);
  private context: OffscreenCanvasRenderingContext2D | null = null;

  describe(sent: SentFrame): Frame {
    if ("data" in sent) return sent;
    if (sent instanceof ImageBitmap) return this.drawn(sent, sent.width, sent.height);
    const format = FORMATS[sent.format ?? ""];
    const { visibleRect, displayWidth, displayHeight, rotation = 0, flip }: TurnedFrame = sent;
    const [width, height] = rotation % 180 === 0 ? [displayWidth, displayHeight] : [displayHeight, displayWidth];
    const isScaled = visibleRect?.width !== width || visibleRect.height !== height;
    if (!format || isScaled) return this.drawn(sent, displayWidth, displayHeight);

    const storage = storageOf({ width, height, format });
    const data = this.bufferOf(storage.byteLength);
    const fill = () => sent.copyTo(data, { layout: planesOf(storage) });
    return { data, width, height, format, rotation, flip, fullRange: sent.colorSpace.fullRange ?? false, fill };
  }

  private drawn(source: CanvasImageSource, width: number, height: number): Frame {
    const data = this.bufferOf(storageOf({ width, height }).byteLength);
    const fill = () => {
      if (this.context?.canvas.width !== width || this.context.canvas.height !== height) {
        this.context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      }
      if (!this.context) throw new GestletError("This browser gave no canvas to read the frame with. Push pixels.");
      this.context.drawImage(source, 0, 0, width, height);
      data.set(this.context.getImageData(0, 0, width, height).data);
      return Promise.resolve();
    };
    return { data, width, height, fill };
  }

  private bufferOf(byteLength: number): Uint8Array {
    if (this.buffer.length !== byteLength) this.buffer = new Uint8Array(byteLength);
    return this.buffer;
  }
}

function planesOf({ rowStride, chroma }: Storage): PlaneLayout[] {
  const first = { offset: 0, stride: rowStride };
  if (!chroma) return [first];
  const offsets = chroma.pixelStride === 2 ? [chroma.u] : [chroma.u, chroma.v];
  return [first, ...offsets.map((offset) => ({ offset, stride: chroma.rowStride }))];
}

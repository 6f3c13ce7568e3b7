import { GestletError, messageOf } from "../errors.js";
import type { SentFrame } from "../messages.js";
import type { FrameSource, Pixels } from "../types.js";

export interface Captured {
  frame: SentFrame;
  transfer: Transferable[];
}

let canvas: OffscreenCanvas | undefined;

/** Takes hold of a source's present frame, so that the worker can own it. Of a video, no pixel is copied here. */
export function capture(source: FrameSource): Captured {
  if (holdsPixels(source)) return copied(source);
  try {
    const frame = typeof VideoFrame === "undefined" ? drawn(source as HTMLVideoElement) : shared(source);
    return { frame, transfer: [frame] };
  } catch (error) {
    throw new GestletError(
      `The frame cannot be read (${messageOf(error)}). ` +
        "Push a <video> that is playing and of the page's origin, an open VideoFrame, an ImageData or pixels.",
    );
  }
}

function holdsPixels(source: unknown): source is Pixels | ImageData {
  return typeof source === "object" && source !== null && "data" in source;
}

function shared(source: HTMLVideoElement | VideoFrame): VideoFrame {
  return source instanceof VideoFrame ? source.clone() : new VideoFrame(source, { timestamp: 0 });
}

/** For a browser without WebCodecs. */
function drawn(video: HTMLVideoElement): ImageBitmap {
  const { videoWidth, videoHeight } = video;
  if (!videoWidth) throw new Error("the video has no picture yet");
  if (canvas?.width !== videoWidth || canvas.height !== videoHeight) {
    canvas = new OffscreenCanvas(videoWidth, videoHeight);
  }
  canvas.getContext("2d")?.drawImage(video, 0, 0);
  return canvas.transferToImageBitmap();
}

function copied({ data, width, height, format, rowStride, rotation, fullRange }: Pixels): Captured {
  if (!ArrayBuffer.isView(data) || (data.BYTES_PER_ELEMENT as unknown) !== 1) {
    throw new GestletError("A frame's data must be a Uint8Array or a Uint8ClampedArray.");
  }
  const copy = new Uint8Array(data);
  return { frame: { data: copy, width, height, format, rowStride, rotation, fullRange }, transfer: [copy.buffer] };
}

/** The bundles that ship with the package. The blank ones know no gesture, and are there to be taught. */
export type BuiltIn = "starter" | "starter-hands" | "blank-hands" | "blank-body";

/** A built-in name, the URL of a `.gestlet` folder, or the files of one that the user picked. */
export type BundleSource = BuiltIn | (string & {}) | URL | readonly File[] | FileList;

/** Left, top, right and bottom, as shares of the upright picture. */
export type Region = readonly [left: number, top: number, right: number, bottom: number];

export interface Options {
  /** Whether the frames or keypoints themselves are mirror images. A CSS transform does not count. */
  mirrored?: boolean | undefined;
  /** Nothing outside it counts. */
  region?: Region | undefined;
  /** Also follow 1 or 2 hands for `Result.hands`, beside a model that does not read hands. */
  hands?: number | undefined;
  /** From 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained. */
  sensitivity?: number | undefined;
  /** The gestures that may fire; by default, all. */
  labels?: readonly string[] | undefined;
  /** The text that `save` gave, in place of the gestures that the bundle has been taught. */
  taught?: string | undefined;
}

export type PixelFormat = "rgba" | "bgra" | "rgb" | "bgr" | "gray" | "nv12" | "i420";

/** A frame in memory. In `nv12` and `i420`, the chroma follows the luma. */
export interface Pixels {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
  /** By default, `rgba`. */
  format?: PixelFormat | undefined;
  /** Bytes from one row to the next, if rows are padded. */
  rowStride?: number | undefined;
  /** Degrees clockwise that turn it upright: 0, 90, 180 or 270. */
  rotation?: number | undefined;
  /** Whether the luma of a YUV frame runs from 0 to 255, and not from 16 to 235. */
  fullRange?: boolean | undefined;
}

export type FrameSource = HTMLVideoElement | VideoFrame | ImageData | Pixels;

/** 2 or 3 coordinates a joint, flat. A missing joint is NaN, and null means that nobody is in view. */
export type Keypoints = ArrayLike<number> | null;

/** One frame or skeleton of a clip. */
export type ClipFrame = { source: FrameSource; timeS: number } | { keypoints: Keypoints; timeS: number };

/** One gesture. Times are on the caller's clock; the start and end are the model's estimates. */
export interface GestureEvent {
  readonly label: string;
  readonly score: number;
  readonly timeS: number;
  readonly startS: number;
  readonly endS: number;
}

export interface Hand {
  /** Which of the person's hands it is. */
  readonly side: "left" | "right";
  /** x, y and depth of each of MediaPipe's 21 joints, flat, in pixels of the upright picture. Not smoothed. */
  readonly points: Float32Array;
  /** The index fingertip, smoothed: from 0 to 1 across the upright picture, and down it. */
  readonly pointer: readonly [x: number, y: number];
  /** The gap between thumb and index finger, smoothed: 0 is closed, and 1 wide. */
  readonly pinch: number;
}

/** The answer to one frame. */
export interface Result {
  /** Set once per gesture; for a held pose, as it forms. */
  readonly event: GestureEvent | null;
  /** The event of the pose that is still being held. */
  readonly held: GestureEvent | null;
  /** Set once, when a hold ends. Its `timeS` is now, and its `endS` is when the pose was last seen. */
  readonly released: GestureEvent | null;
  /** The latest probability of each gesture, and of `none`. */
  readonly scores: Readonly<Record<string, number>>;
  /** The hands last tracked, if the bundle tracks hands or the options ask for them. */
  readonly hands: readonly Hand[];
  /** x, y and depth of each joint last tracked, with NaN where missing, if the bundle has a tracker. */
  readonly points: Float32Array | null;
}

/** The answer to one trimmed clip. */
export interface Classification {
  readonly label: string;
  readonly score: number;
  readonly scores: Readonly<Record<string, number>>;
}

export interface TeachOptions {
  /** How far back the example reaches; by default, 3. */
  seconds?: number | undefined;
  /** Whether it is a held pose. By default, the example tells. */
  held?: boolean | undefined;
}

export interface TaughtGesture {
  readonly label: string;
  readonly examples: number;
  readonly held: boolean;
}

/** A bundle's manifest.json, with the file's own keys. */
export interface Manifest {
  format_version: number;
  model: string;
  /** `none` first, then the trained gestures. */
  labels: string[];
  input: {
    kind: "video" | "keypoints";
    size?: number;
    colour?: boolean;
    flow?: boolean;
    axes?: number;
    skeleton?: { joints: string[]; parents: number[] };
    tracking?: { body: boolean; hands: number } | null;
    body_sources?: number[][] | null;
    picture_side?: number | null;
    any_hands?: boolean;
  };
  timing: { interval_s: number; frames: number; hop: number; typical_s?: number };
  trigger: ManifestTrigger;
  state_size: number;
  has_none_clips?: boolean;
  clip_fit?: string;
  outputs?: string[];
  formats: Record<string, { path: string; precision: string; made_with?: string } | undefined>;
  /** The SHA-256 of each file. */
  files: Record<string, string | undefined>;
}

export interface ManifestTrigger {
  fire_at: number;
  steps: number;
  rearm_below: number;
  quiet_s: number;
  repeat_s?: number;
  /** Pairs of a gesture, and the one that the hand's way back from it looks like. */
  returns?: [number, number][];
  return_s?: number;
  /** The indices of the labels that are held poses. */
  held?: number[];
  hold_steps?: number;
  release_steps?: number;
}

export interface BenchmarkOptions {
  /** How much video to time; by default, 10. It is pushed as fast as it will go. */
  seconds?: number | undefined;
  /** For how long to push at a camera's pace afterwards; by default, 0. */
  sustainS?: number | undefined;
}

export interface StageTimes {
  median_ms: number;
  p95_ms: number;
  p99_ms: number;
  calls: number;
}

export interface FormatFigures {
  startup_s: number;
  stages: Record<string, StageTimes>;
  cpu_share: number;
  cpu_ms_per_s: number;
  memory_mb: number | null;
  checks_passed: boolean;
  precision: string;
  size_bytes: number;
}

export interface Sustained {
  seconds: number;
  cpu_share: number;
  late_frames: number;
  temperature_start_c: null;
  temperature_max_c: null;
  throttling: null;
}

/** What `gestlet benchmark --compare` reads. */
export interface BenchmarkReport {
  device: string;
  board: string;
  os: string;
  model: string;
  input: string;
  formats: { onnx: FormatFigures };
  skipped: Record<string, string>;
  sustained: Sustained | null;
}

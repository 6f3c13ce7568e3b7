/** What the page and the worker say to each other. */

import type { Refusal } from "./errors.js";
import type {
  BenchmarkOptions,
  BenchmarkReport,
  Classification,
  GestureEvent,
  Manifest,
  Options,
  Pixels,
  Result,
  TaughtGesture,
  TeachOptions,
} from "./types.js";

/** A file by its URL, or in hand. */
export type Place = string | Blob;

/** Where the worker finds its files. Only the page can tell, since an app's bundler moves and renames them. */
export interface Places {
  name: string;
  /** The URL of the bundle's folder, or each of its files. */
  bundle: string | Map<string, Place>;
  shipped: Map<string, Place>;
  wasm: string;
}

export type SentFrame = VideoFrame | ImageBitmap | Pixels;

/** What changes when a gesture is taught or forgotten. */
export interface Knowledge {
  labels: readonly string[];
  taught: readonly TaughtGesture[];
  canTeach: boolean;
}

export interface PushAnswer {
  result: Result;
  /** Until this time, no frame will fill a tick. */
  dueS: number;
}

export interface Commands {
  load(places: Places, options: Options): Promise<{ manifest: Manifest; knowledge: Knowledge }>;
  push(frame: SentFrame, timeS: number): Promise<PushAnswer>;
  pushKeypoints(points: Float32Array | null, timeS: number): Promise<Result>;
  teach(label: string, options: TeachOptions): Promise<{ gesture: TaughtGesture; knowledge: Knowledge }>;
  forget(label: string): Knowledge;
  save(): string;
  startClip(): void;
  endClip(lastS: number | null): Promise<Classification>;
  release(): GestureEvent | null;
  reset(): void;
  benchmark(places: Places, options: BenchmarkOptions): Promise<BenchmarkReport>;
}

export interface Call {
  command: keyof Commands;
  parameters: unknown[];
}

/** An error loses its class and its fields on the way, so they are sent as data. */
export interface Failure {
  message: string;
  reason: Refusal | null;
  like: string | null;
}

/** Calls are answered in their order. */
export type Reply = { value: unknown } | { failure: Failure };

import type { Knowledge, PushAnswer } from "../messages.js";
import type {
  BundleSource,
  Classification,
  ClipFrame,
  FrameSource,
  GestureEvent,
  Keypoints,
  Manifest,
  Options,
  Result,
  TaughtGesture,
  TeachOptions,
} from "../types.js";
import { capture } from "./capture.js";
import { Connection } from "./connection.js";
import { locate } from "./locate.js";

/** Serves one stream. The work is done in a worker, in the order of the calls. */
export class Recognizer {
  /** The last answer, for as long as it also serves the frames before its `dueS`. */
  private standing: PushAnswer | null = null;
  private lastS = NaN;

  private constructor(
    private readonly connection: Connection,
    readonly manifest: Manifest,
    private knowledge: Knowledge,
  ) {}

  static async load(bundle: BundleSource, options: Options = {}): Promise<Recognizer> {
    const places = locate(bundle);
    const connection = new Connection();
    try {
      const { manifest, knowledge } = await connection.call("load", [places, options]);
      return new Recognizer(connection, manifest, knowledge);
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** The gestures that it knows: the trained ones, and then the taught ones. */
  get labels(): readonly string[] {
    return this.knowledge.labels;
  }

  get taught(): readonly TaughtGesture[] {
    return this.knowledge.taught;
  }

  /** Whether it follows hands or a body. A video model does so only if it is loaded with `hands`. */
  get canTeach(): boolean {
    return this.knowledge.canTeach;
  }

  /** Takes the next frame. The caller may close or reuse it as soon as the call returns. */
  async push(source: FrameSource, timeS: number): Promise<Result> {
    const repeated = this.repeatIfSkipped(timeS);
    if (repeated) return repeated;
    const { frame, transfer } = capture(source);
    return this.keep(await this.connection.call("push", [frame, timeS], transfer));
  }

  /** Takes the next skeleton, in the order of `manifest.input.skeleton.joints`. */
  async pushKeypoints(points: Keypoints, timeS: number): Promise<Result> {
    this.standing = null;
    return this.connection.call("pushKeypoints", [points ? Float32Array.from(points) : null, timeS]);
  }

  /** Adds the last seconds that were pushed as one example of a gesture. Throws `BadExampleError` if it is refused. */
  async teach(label: string, options: TeachOptions = {}): Promise<TaughtGesture> {
    this.standing = null;
    const { gesture, knowledge } = await this.connection.call("teach", [label, options]);
    this.knowledge = knowledge;
    return gesture;
  }

  /** Removes all taught examples of a gesture. */
  async forget(label: string): Promise<void> {
    this.standing = null;
    this.knowledge = await this.connection.call("forget", [label]);
  }

  /** The text of a taught.json, which `Options.taught` and every other host load. */
  save(): Promise<string> {
    return this.connection.call("save", []);
  }

  /** Names the gesture in one trimmed clip. The stream so far is forgotten; push nothing until it has answered. */
  async classify(frames: Iterable<ClipFrame> | AsyncIterable<ClipFrame>): Promise<Classification> {
    this.standing = null;
    await this.connection.call("startClip", []);
    try {
      let lastS: number | null = null;
      for await (const frame of frames) {
        lastS = frame.timeS;
        if ("source" in frame) await this.push(frame.source, frame.timeS);
        else await this.pushKeypoints(frame.keypoints, frame.timeS);
      }
      return await this.connection.call("endClip", [lastS]);
    } finally {
      await this.reset();
    }
  }

  /** Ends any hold now, as when the camera stops, and gives what `Result.released` would have held. */
  release(): Promise<GestureEvent | null> {
    this.standing = null;
    return this.connection.call("release", []);
  }

  /** Forgets the stream so far, and any hold with it. */
  reset(): Promise<void> {
    this.standing = null;
    return this.connection.call("reset", []);
  }

  /** Stops the worker, and frees its memory. Calls that are still under way fail. */
  close(): void {
    this.standing = null;
    this.connection.close();
  }

  /** A frame between two ticks changes nothing, so it need not be read, or leave the page. */
  private repeatIfSkipped(timeS: number): Result | null {
    const { standing, lastS } = this;
    this.lastS = timeS;
    if (standing && lastS < timeS && timeS < standing.dueS) return { ...standing.result, event: null, released: null };
    this.standing = null;
    return null;
  }

  private keep(answer: PushAnswer): Result {
    if (this.connection.isIdle) this.standing = answer;
    return answer.result;
  }
}

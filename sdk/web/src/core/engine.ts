import { GestletError } from "../errors.js";
import type { Classification, GestureEvent, Options, Result, TaughtGesture, TeachOptions } from "../types.js";
import type { Bundle, ReadFile } from "./bundle.js";
import { Clock } from "./clock.js";
import type { Frame } from "./frame.js";
import { TICK_S } from "./numbers.js";
import { SkeletonPacker } from "./packer.js";
import { Picture } from "./picture.js";
import { Pipeline } from "./pipeline.js";
import { Resizer } from "./resizer.js";
import { type ModelGraph, openModel, Stepper } from "./stepper.js";
import { Teacher } from "./teaching/teacher.js";
import { Tracker } from "./tracking/tracker.js";
import { triggerSettings } from "./trigger.js";
import { Votes } from "./votes.js";

/** For so long, a clip's last frame is shown again. */
const CLIP_TAIL_S = 0.7;

/** All that a recognizer does, with nothing of the browser in it. Each call must end before the next begins. */
export class Engine {
  readonly teacher: Teacher;
  readonly pipeline: Pipeline;

  private readonly stepper: Stepper;
  private readonly picture: Picture;
  private readonly resizer: Resizer;
  private readonly packer: SkeletonPacker;

  // The second follows hands that the model does not read.
  private tracker: Tracker | null = null;
  private extraHands: Tracker | null = null;
  private readonly extraHandsClock = new Clock(TICK_S);
  private lastS = 0;

  private constructor(
    readonly bundle: Bundle,
    graph: ModelGraph | null,
    private readonly shipped: ReadFile,
    private readonly options: Options,
  ) {
    const { labels, timing, trigger } = bundle.manifest;
    const { hands = 0 } = options;
    if (![0, 1, 2].includes(hands) || (hands > 0 && bundle.trackedHands > 0)) {
      throw new GestletError("hands must be 0, 1 or 2, and 0 for a bundle that tracks hands already.");
    }
    const settings = triggerSettings(trigger, options.sensitivity);
    this.teacher = new Teacher(bundle, shipped, options);
    this.stepper = new Stepper(bundle, graph, true);
    this.pipeline = new Pipeline(labels, timing.interval_s, settings, this.stepper, options.labels);
    this.picture = new Picture(options.mirrored, options.region);
    this.resizer = new Resizer(bundle.size, bundle.colour);
    this.packer = new SkeletonPacker(bundle);
  }

  /** `shipped` reads the package's own files, by their paths in the Python package. */
  static async load(bundle: Bundle, shipped: ReadFile, options: Options = {}): Promise<Engine> {
    const engine = new Engine(bundle, await openModel(bundle), shipped, options);
    await engine.teacher.loadStored();
    return engine;
  }

  get canTeach(): boolean {
    return this.teacher.figure !== null && (!this.bundle.isVideo || this.extraHandCount > 0 || !!this.extraHands);
  }

  /** No frame between the last one and this time fills a tick of any of its clocks. */
  get dueS(): number {
    const handsS = this.extraHandCount > 0 ? this.extraHandsClock.dueS : Infinity;
    return Math.min(this.pipeline.clock.dueS, handsS, this.joinsTaught ? this.teacher.dueS : Infinity);
  }

  /** Loads what frames need and keypoints do not. The first frame does so too. */
  async loadTrackers(): Promise<void> {
    const { bundle, shipped, extraHandCount } = this;
    if (bundle.tracksBody || bundle.trackedHands > 0) this.tracker ??= await Tracker.ofBundle(bundle, shipped);
    if (extraHandCount > 0) this.extraHands ??= await Tracker.ofHands(extraHandCount, shipped);
  }

  async push(frame: Frame, timeS: number): Promise<Result> {
    this.picture.set(frame);
    await this.loadTrackers();
    if (this.bundle.isVideo) await this.feedSquare(timeS);
    else await this.feedTrackedPoints(timeS);
    if (this.extraHands) await this.followExtraHands(this.extraHands, timeS);
    return this.finish(timeS);
  }

  async pushKeypoints(points: Float32Array | null, timeS: number): Promise<Result> {
    if (this.bundle.isVideo) throw new GestletError(`${this.bundle.name} reads video, not keypoints. Use push.`);
    if (this.options.region) throw new GestletError("Keypoints come without a picture. Leave out region.");
    this.packer.check(points);
    const filled = this.pipeline.advance(timeS);
    if (filled > 0) this.packer.pack(points, this.options.mirrored ?? false);
    await this.pipeline.feed(this.packer.tick, filled);
    return this.finish(timeS);
  }

  async teach(label: string, { seconds = 3, held }: TeachOptions): Promise<TaughtGesture> {
    if (this.bundle.isVideo && !this.canTeach) {
      throw new GestletError(`${this.bundle.name} reads video, so no hand has been followed. Load it with hands: 2.`);
    }
    return this.teacher.teach(label, seconds, held);
  }

  /** The clip's frames are pushed next. `reset` ends it. */
  startClip(): void {
    const { labels, clip_fit: clipFit, has_none_clips: hasNoneClips = false } = this.bundle.manifest;
    this.reset();
    this.pipeline.votes = new Votes(labels, clipFit === "best", hasNoneClips);
    this.teacher.startClip();
  }

  /** `lastS` is the time of the clip's last frame, which the page may have skipped. */
  async endClip(lastS: number | null = null): Promise<Classification> {
    const { pipeline, bundle } = this;
    if (!pipeline.votes) throw new GestletError("The recognizer was reset while it classified a clip.");
    if (!pipeline.clock.hasStarted) throw new GestletError("The clip has no frames.");
    const { frames, interval_s: intervalS } = bundle.manifest.timing;
    this.lastS = lastS ?? this.lastS;
    const endS = this.lastS + CLIP_TAIL_S + frames * intervalS;
    while (this.lastS < endS) {
      const timeS = this.lastS + TICK_S / 2;
      await pipeline.feed(bundle.isVideo ? this.resizer.square : this.packer.tick, pipeline.advance(timeS));
      await this.finish(timeS);
    }
    return this.teacher.answer(pipeline.votes.answer());
  }

  release(): GestureEvent | null {
    const trained = this.pipeline.release();
    return this.joinsTaught ? this.teacher.release(trained) : trained;
  }

  reset(): void {
    this.pipeline.reset();
    this.extraHandsClock.reset();
    this.teacher.reset();
  }

  private get extraHandCount(): number {
    const { hands = 0 } = this.options;
    return hands === 0 && this.bundle.isVideo && (this.teacher.hasExamples || this.extraHands) ? 2 : hands;
  }

  private get joinsTaught(): boolean {
    return this.teacher.figure !== null && (!this.bundle.isVideo || this.extraHands !== null);
  }

  private async feedSquare(timeS: number): Promise<void> {
    const { pipeline, picture } = this;
    const filled = pipeline.advance(timeS);
    if (filled > 0 && !this.stepper.canSkip(filled)) {
      pipeline.stopwatch?.start();
      await picture.load();
      this.resizer.resize(picture);
      pipeline.stopwatch?.stop("resize");
    }
    await pipeline.feed(this.resizer.square, filled);
  }

  private async feedTrackedPoints(timeS: number): Promise<void> {
    const { pipeline, picture, tracker, bundle } = this;
    if (!tracker) {
      throw new GestletError(`${bundle.name} was trained on keypoint files, so it has no tracker. Use pushKeypoints.`);
    }
    const filled = pipeline.advance(timeS);
    if (pipeline.clock.startedStream) tracker.reset();
    if (filled > 0) {
      pipeline.stopwatch?.start();
      await tracker.track(picture, timeS);
      pipeline.stopwatch?.stop("tracker");
      const side = bundle.manifest.input.picture_side;
      this.packer.pack(tracker.points, false, side ? Math.fround(side / Math.max(picture.width, picture.height)) : 1);
    }
    await pipeline.feed(this.packer.tick, filled);
  }

  private async followExtraHands(tracker: Tracker, timeS: number): Promise<void> {
    const filled = this.extraHandsClock.advance(timeS);
    if (this.extraHandsClock.startedStream) tracker.reset();
    if (filled > 0) await tracker.track(this.picture, timeS);
  }

  /** The result's arrays of points are reused. Posting it to the page copies them. */
  private async finish(timeS: number): Promise<Result> {
    const { teacher, tracker, extraHands } = this;
    this.lastS = timeS;
    if (!this.bundle.isVideo) teacher.takeSkeleton(this.packer);
    else if (extraHands) teacher.takeHands(extraHands.hands);
    const outcome = this.joinsTaught ? await teacher.join(this.pipeline.outcome, timeS) : this.pipeline.outcome;
    return {
      event: outcome.event,
      held: outcome.held,
      released: outcome.released,
      scores: Object.fromEntries(outcome.labels.map((label, index) => [label, outcome.scores[index]])),
      hands: (extraHands ?? tracker)?.hands ?? [],
      points: tracker?.points ?? null,
    };
  }
}

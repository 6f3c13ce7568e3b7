import { GestletError } from "../../errors.js";
import type { Classification, GestureEvent, Hand, Options, TaughtGesture } from "../../types.js";
import type { Bundle, ReadFile } from "../bundle.js";
import { HAND_JOINTS, NONE, TICK_S, XYZ } from "../numbers.js";
import type { SkeletonPacker } from "../packer.js";
import { Outcome, Pipeline } from "../pipeline.js";
import { Votes } from "../votes.js";
import { Arbiter } from "./arbiter.js";
import { checkedLabel, type Figure, figureOf, MAX_EXAMPLES, readTaught, writeTaught } from "./examples.js";
import { MatcherGraphs } from "./graphs.js";
import { type Learnt, Matcher } from "./matcher.js";
import { Recent } from "./recent.js";
import { checkLesson, takenFor, unseen } from "./refusals.js";

const TAUGHT = "taught.json";
const NOTHING = new Outcome(["none"]);

// From these scores on, a taught gesture is under way, and fires.
const UNDER_WAY = 0.19;
const FIRES = 0.6;

/** The taught gestures of one recognizer: it teaches them, runs them, and joins their results to the trained ones. */
export class Teacher {
  readonly figure: Figure | null;
  gestures: readonly TaughtGesture[] = [];

  private readonly points: Float32Array;
  private readonly recent: Recent;
  private readonly trainedPoses: string[];
  private readonly arbiter: Arbiter;
  private readonly allowed: string[] | undefined;
  private graphs: MatcherGraphs | null = null;
  private examples: readonly Learnt[] = [];
  private pipeline: Pipeline | null = null;

  private joined: Outcome;
  /** Where each of the matcher's labels lies among the joined ones. */
  private joinedIndices: number[] = [];
  private pendingRelease: GestureEvent | null = null;
  private lastS = 0;

  constructor(
    private readonly bundle: Bundle,
    private readonly shipped: ReadFile,
    private readonly options: Options,
  ) {
    const { labels, trigger } = bundle.manifest;
    this.figure = figureOf(bundle);
    this.points = new Float32Array(2 * (this.figure?.joints ?? 0));
    this.recent = new Recent(this.points.length);
    this.trainedPoses = (trigger.held ?? []).map((pose) => labels[pose]);
    this.arbiter = new Arbiter(this.trainedPoses);
    this.allowed = options.labels && [...options.labels];
    this.joined = new Outcome(labels);
  }

  /** The trained gestures, and the taught ones. */
  get labels(): string[] {
    return this.joined.labels.slice(1);
  }

  get hasExamples(): boolean {
    return this.examples.length > 0;
  }

  /** No frame between the last one and this time changes its answer. */
  get dueS(): number {
    return this.arbiter.waiting ? -Infinity : Math.min(this.recent.clock.dueS, this.pipeline?.clock.dueS ?? Infinity);
  }

  /** Learns the examples that the options or the bundle hold. */
  async loadStored(): Promise<void> {
    const { bundle } = this;
    const content = this.options.taught ?? (bundle.has(TAUGHT) ? await bundle.read(TAUGHT) : null);
    const learnt = [];
    for (const example of content === null ? [] : readTaught(content, bundle, this.checkedFigure())) {
      const graphs = await this.loadGraphs();
      learnt.push({ ...example, lesson: await graphs.learn(example.points, example.held, []) });
    }
    this.use(learnt);
    const unknown = this.allowed?.find((label) => !this.labels.includes(label));
    if (unknown !== undefined) {
      throw new GestletError(`${bundle.name} has no gesture ${unknown}; it has ${this.labels.join(", ")}.`);
    }
  }

  /** The present skeleton, of which the hands come last. */
  takeSkeleton(packer: SkeletonPacker): void {
    const { points } = this;
    const first = Math.max(this.bundle.joints.length - points.length / 2, 0);
    for (let at = 0; at < points.length; at++) points[at] = packer.coordinate(first + (at >> 1), at % 2);
  }

  /** In any order, which the matcher does not mind. */
  takeHands(hands: readonly Hand[]): void {
    this.points.fill(NaN);
    for (const [slot, { points }] of hands.entries()) {
      for (let at = 0; at < 2 * HAND_JOINTS; at++) {
        this.points[2 * HAND_JOINTS * slot + at] = points[XYZ * (at >> 1) + (at % 2)];
      }
    }
  }

  async join(trained: Outcome, timeS: number): Promise<Outcome> {
    const { pipeline, joined, joinedIndices } = this;
    this.lastS = timeS;
    this.recent.note(this.points, trained.event, trained.held, timeS);
    await pipeline?.feed(this.points, pipeline.advance(timeS));
    const taught = pipeline?.outcome ?? NOTHING;
    this.arbiter.join(trained, taught, 1 - taught.scores[NONE] > UNDER_WAY && !taught.held, timeS, joined);
    joined.released ??= this.pendingRelease;
    this.pendingRelease = null;

    joined.scores.fill(0).set(trained.scores);
    for (let own = NONE + 1; own < taught.scores.length; own++) {
      joined.scores[joinedIndices[own]] = Math.max(joined.scores[joinedIndices[own]], taught.scores[own]);
    }
    joined.scores[NONE] = Math.min(trained.scores[NONE], taught.scores[NONE]);
    return joined;
  }

  async teach(anyLabel: string, seconds: number, held: boolean | undefined): Promise<TaughtGesture> {
    const { examples } = this;
    const figure = this.checkedFigure();
    const label = checkedLabel(anyLabel);
    if (examples.length >= MAX_EXAMPLES) throw new GestletError(`${MAX_EXAMPLES} examples are the limit. Forget some.`);
    const take = this.recent.last(seconds);
    if (!take) throw unseen(figure);
    const known = examples.map((example) => example.lesson);
    const lesson = await (await this.loadGraphs()).learn(take.points, held, known);
    checkLesson(lesson, label, examples, takenFor(lesson, take, this.trainedPoses), figure);
    this.allowed?.push(label);
    this.use([...examples, { label, held: lesson.held, points: take.points, lesson }]);
    return this.gestures.filter((gesture) => gesture.label === label)[0];
  }

  forget(anyLabel: string): void {
    const label = checkedLabel(anyLabel);
    const kept = this.examples.filter((example) => example.label !== label);
    if (kept.length === this.examples.length) throw new GestletError(`${label} is not a taught gesture.`);
    this.use(kept);
  }

  save(): string {
    return writeTaught(this.examples, this.bundle, this.checkedFigure());
  }

  startClip(): void {
    if (this.pipeline) this.pipeline.votes = new Votes(this.pipeline.labels, true, true);
  }

  /** A taught gesture that would fire overrules the trained model's answer. */
  answer(trained: Classification): Classification {
    const votes = this.pipeline?.votes;
    return !votes || (trained.label !== "none" && votes.bestScore < FIRES) ? trained : votes.answer();
  }

  release(trained: GestureEvent | null): GestureEvent | null {
    const taught = this.pipeline?.release() ?? null;
    const released = this.arbiter.release(trained) ?? this.arbiter.release(taught) ?? this.pendingRelease;
    this.pendingRelease = null;
    return released;
  }

  reset(): void {
    this.pipeline?.reset();
    this.recent.reset();
    this.arbiter.reset();
    this.pendingRelease = null;
  }

  private checkedFigure(): Figure {
    if (this.figure) return this.figure;
    throw new GestletError(`Gestures are taught on hands or a body, and ${this.bundle.name} reads neither.`);
  }

  private async loadGraphs(): Promise<MatcherGraphs> {
    return (this.graphs ??= await MatcherGraphs.load(this.checkedFigure(), this.shipped));
  }

  /** A taught pose's hold ends. */
  private use(examples: readonly Learnt[]): void {
    if (this.pipeline?.outcome.held) this.pendingRelease = this.arbiter.endHold(this.lastS);
    const { sensitivity = 0.5 } = this.options;
    const matcher = this.graphs && examples.length > 0 ? new Matcher(this.graphs, examples, sensitivity) : null;
    const taughtLabels = matcher?.labels ?? [];
    this.examples = examples;
    this.gestures = matcher?.gestures ?? [];
    this.pipeline = matcher && new Pipeline(matcher.labels, TICK_S, matcher.trigger, matcher, this.allowed);
    this.joined = new Outcome([...new Set([...this.bundle.manifest.labels, ...taughtLabels])]);
    this.joinedIndices = taughtLabels.map((label) => this.joined.labels.indexOf(label));
  }
}

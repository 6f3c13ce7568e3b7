import type { ReadFile } from "../bundle.js";
import { type Graph, GraphFolder, type Inputs, tensor } from "../graph.js";
import { TICK_S, XYZ } from "../numbers.js";
import { type Figure, MAX_TICKS } from "./examples.js";

// The graphs' sizes, as in teaching/graphs.py.
const KEY_ROWS = 32;
const KEY_COLUMNS = 75;
const TRAIT_COLUMNS = 91;
export const FEATURE_COLUMNS = 78;
const DESCRIBE_STATE = 258;
export const MATCH_STATE = 67;

/** What the graph `learn` makes of an example. */
export interface Lesson {
  keys: Float32Array;
  traits: Float32Array;
  seenTicks: number;
  held: boolean;
  isOrdinary: boolean;
  startS: number;
  endS: number;
  /** Above 0, it marks a known example that is too like this one. */
  likeness: Float32Array;
}

/** The keys and traits of examples, as the graphs take them. The first row is blank, and stands for `none`. */
export function bankOf(lessons: readonly Lesson[]): Inputs {
  const rows = lessons.length + 1;
  const keys = new Float32Array(rows * KEY_ROWS * KEY_COLUMNS);
  const traits = new Float32Array(rows * TRAIT_COLUMNS);
  lessons.forEach((lesson, at) => {
    keys.set(lesson.keys, (at + 1) * KEY_ROWS * KEY_COLUMNS);
    traits.set(lesson.traits, (at + 1) * TRAIT_COLUMNS);
  });
  return { keys: tensor(keys, rows, KEY_ROWS, KEY_COLUMNS), traits: tensor(traits, rows, TRAIT_COLUMNS) };
}

/** The graph `describe`, with the state of one stream. */
export class Describer {
  private readonly step: Float32Array;
  private readonly past = new Float32Array(DESCRIBE_STATE);
  private readonly inputs: Inputs;

  constructor(private readonly graphs: MatcherGraphs) {
    const { joints } = graphs.figure;
    this.step = new Float32Array(joints * XYZ);
    this.inputs = { step: tensor(this.step, 1, 1, joints, XYZ), past: tensor(this.past, 1, DESCRIBE_STATE) };
  }

  reset(): void {
    this.past.fill(0);
  }

  /** Gives the features of the tick that begins at `first` in `points`. */
  async run(points: ArrayLike<number>, first: number): Promise<Float32Array> {
    const { step } = this;
    for (let joint = 0; joint < this.graphs.figure.joints; joint++) {
      const x = points[first + 2 * joint];
      const y = points[first + 2 * joint + 1];
      const isPresent = Number.isFinite(x) && Number.isFinite(y);
      step[XYZ * joint] = isPresent ? x : 0;
      step[XYZ * joint + 1] = isPresent ? y : 0;
      step[XYZ * joint + 2] = isPresent ? 1 : 0;
    }
    const answer = await this.graphs.describe.run(this.inputs);
    this.past.set(answer.next_past);
    return answer.features;
  }
}

/** The matcher's three graphs, which ship with the package. */
export class MatcherGraphs {
  private constructor(
    readonly figure: Figure,
    readonly describe: Graph<"features" | "next_past">,
    readonly match: Graph<"scores" | "clip_scores" | "ago" | "next_past">,
    private readonly learner: Graph<"new_keys" | "new_traits" | "facts" | "likeness">,
  ) {}

  static async load(figure: Figure, shipped: ReadFile): Promise<MatcherGraphs> {
    const folder = new GraphFolder("teaching/matcher_graphs/onnx", shipped);
    const describe = await folder.open(`describe-${figure.id}`, ["features", "next_past"]);
    const match = await folder.open("match", ["scores", "clip_scores", "ago", "next_past"]);
    const learn = await folder.open("learn", ["new_keys", "new_traits", "facts", "likeness"]);
    return new MatcherGraphs(figure, describe.graph, match.graph, learn.graph);
  }

  /** Without `held`, the graph finds out. */
  async learn(points: Float32Array, held: boolean | undefined, known: readonly Lesson[]): Promise<Lesson> {
    const describer = new Describer(this);
    const values = 2 * this.figure.joints;
    const features = new Float32Array(MAX_TICKS * 2 * FEATURE_COLUMNS);
    for (let tick = 0; tick * values < points.length; tick++) {
      features.set(await describer.run(points, tick * values), tick * 2 * FEATURE_COLUMNS);
    }
    const answer = await this.learner.run({
      features: tensor(features, MAX_TICKS, 2, FEATURE_COLUMNS),
      held: tensor(Float32Array.of(held === undefined ? -1 : Number(held)), 1),
      ...bankOf(known),
    });
    const [seenTicks, isHeld, isOrdinary, start, end] = answer.facts;
    return {
      keys: answer.new_keys,
      traits: answer.new_traits,
      seenTicks,
      held: isHeld > 0.5,
      isOrdinary: isOrdinary > 0.5,
      startS: start * TICK_S,
      endS: end * TICK_S,
      likeness: answer.likeness.subarray(1),
    };
  }
}

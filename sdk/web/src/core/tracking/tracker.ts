import { GestletError } from "../../errors.js";
import type { Hand } from "../../types.js";
import type { Bundle, ReadFile } from "../bundle.js";
import { GraphFolder } from "../graph.js";
import { HAND_JOINTS, XYZ } from "../numbers.js";
import type { Picture } from "../picture.js";
import { BodyFollower } from "./body-follower.js";
import { loadGraphs } from "./graphs.js";
import { HandFollower } from "./hand-follower.js";
import { SteadyHand } from "./steady-hand.js";

const HAND_GRAPHS = "tracking/hand_graphs/onnx";
const HAND_VALUES = XYZ * HAND_JOINTS;

/** Joins the followers of a body and of hands into one skeleton. */
export class Tracker {
  /** The body's joints and then each hand's, with NaN where missing. */
  readonly points: Float32Array;
  /** Those in the last frame. */
  hands: Hand[] = [];
  private readonly steadyHands: SteadyHand[];

  private constructor(
    private readonly body: BodyFollower | null,
    private readonly follower: HandFollower | null,
  ) {
    this.steadyHands = follower?.slots.map(() => new SteadyHand()) ?? [];
    this.points = new Float32Array((body?.points.length ?? 0) + this.steadyHands.length * HAND_VALUES).fill(NaN);
  }

  static async ofHands(count: number, shipped: ReadFile): Promise<Tracker> {
    return new Tracker(null, new HandFollower(await loadGraphs(new GraphFolder(HAND_GRAPHS, shipped)), count));
  }

  static async ofBundle(bundle: Bundle, shipped: ReadFile): Promise<Tracker> {
    let body = null;
    if (bundle.tracksBody) {
      const folder = ownFolder(bundle, "body");
      if (!folder) throw new GestletError(`${bundle.name} has no body tracker for onnx. Run \`gestlet upgrade\`.`);
      body = new BodyFollower(await loadGraphs(folder), bundle.manifest.input.body_sources ?? []);
    }
    if (bundle.trackedHands === 0) return new Tracker(body, null);
    const graphs = await loadGraphs(ownFolder(bundle, "hands") ?? new GraphFolder(HAND_GRAPHS, shipped));
    return new Tracker(body, new HandFollower(graphs, bundle.trackedHands));
  }

  reset(): void {
    this.body?.reset();
    this.follower?.reset();
    for (const hand of this.steadyHands) hand.reset();
    this.hands = [];
  }

  async track(picture: Picture, timeS: number): Promise<void> {
    const { body, follower, points } = this;
    await picture.load();
    await body?.follow(picture, timeS);
    await follower?.follow(picture, timeS);
    points.fill(NaN);
    if (body) points.set(body.points);
    this.hands = [];
    for (const [slot, steady] of this.steadyHands.entries()) {
      const track = follower?.slots[slot];
      if (!track) {
        steady.reset();
        continue;
      }
      points.set(track.points, (body?.points.length ?? 0) + slot * HAND_VALUES);
      this.hands.push(steady.update(track.points, track.isRight, picture, timeS));
    }
  }
}

function ownFolder(bundle: Bundle, part: string): GraphFolder | null {
  const path = `tracker/${part}/onnx`;
  return bundle.has(`${path}/graphs.json`) ? new GraphFolder(path, (file) => bundle.read(file)) : null;
}

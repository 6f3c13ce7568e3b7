import { GestletError } from "../errors.js";
import type { Bundle } from "./bundle.js";
import { HAND_JOINTS, XYZ } from "./numbers.js";

/** Turns an app's keypoints into a tick: each joint's coordinates, and then 1 if it is present. */
export class SkeletonPacker {
  /** The last skeleton packed. */
  readonly tick: Float32Array;

  private readonly joints: readonly string[];
  private readonly axes: number;
  /** For each joint of the model, the one that it reads in a mirror, which swaps left and right. */
  private readonly opposites: number[];
  private readonly fewestJoints: number;

  constructor({ joints, axes, manifest }: Bundle) {
    this.joints = joints;
    this.axes = axes;
    this.tick = new Float32Array(joints.length * (axes + 1));
    this.fewestJoints = manifest.input.any_hands ? HAND_JOINTS : joints.length;
    this.opposites = joints.map((name, joint) => {
      const opposite = joints.indexOf(name.replace(/left|right/g, (side) => (side === "left" ? "right" : "left")));
      return opposite < 0 ? joint : opposite;
    });
  }

  check(points: Float32Array | null): void {
    if (!points || this.axesOf(points) > 0) return;
    throw new GestletError(
      `Got ${points.length} numbers, but the model reads ${this.axes} for each of ${this.joints.length} joints. ` +
        "Pass them in one flat array.",
    );
  }

  pack(points: Float32Array | null, mirrored: boolean, scale = 1): void {
    const { tick, axes } = this;
    tick.fill(0); // a missing joint is all zeros
    if (!points || points.every((value) => value === 0)) return; // some trackers give zeros for nobody
    const givenAxes = this.axesOf(points);
    for (let joint = 0; joint < this.joints.length; joint++) {
      const source = (mirrored ? this.opposites[joint] : joint) * givenAxes;
      if (!this.isPresent(points, source)) continue;
      const target = joint * (axes + 1);
      for (let axis = 0; axis < axes; axis++) tick[target + axis] = points[source + axis] * scale;
      if (mirrored) tick[target] = -tick[target];
      tick[target + axes] = 1;
    }
  }

  /** A coordinate in the last skeleton packed, or NaN. */
  coordinate(joint: number, axis: number): number {
    const first = joint * (this.axes + 1);
    return joint < this.joints.length && this.tick[first + this.axes] > 0 ? this.tick[first + axis] : NaN;
  }

  /** 0 if the points do not fit. */
  private axesOf({ length }: Float32Array): number {
    const fits = (axes: number) => length === axes * this.joints.length || length === axes * this.fewestJoints;
    return fits(this.axes) ? this.axes : fits(XYZ) ? XYZ : 0;
  }

  private isPresent(points: Float32Array, source: number): boolean {
    if (source >= points.length) return false;
    for (let axis = 0; axis < this.axes; axis++) if (!Number.isFinite(points[source + axis])) return false;
    return true;
  }
}

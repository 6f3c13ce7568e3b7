import { XYZ } from "../numbers.js";
import type { Picture } from "../picture.js";
import { Crop } from "./crop.js";
import type { Graphs } from "./graphs.js";
import { Search } from "./search.js";
import { Snapshot } from "./snapshot.js";

const PRESENT = 0.5;
const VISIBLE = 0.5;
const SNAPSHOT_CELLS = 96;
const SEARCH_PRICE = 0.4;

/** Follows one body. Each joint is the mean of its `sources` among MediaPipe's points. body.py gives the reasons. */
export class BodyFollower {
  /** NaN where missing. */
  readonly points: Float32Array;
  private readonly snapshot = new Snapshot(SNAPSHOT_CELLS);
  private search = new Search();
  /** Where to read it next, if it is followed. */
  private crop: Crop | null = null;

  constructor(
    private readonly graphs: Graphs,
    private readonly sources: readonly number[][],
  ) {
    this.points = new Float32Array(XYZ * sources.length);
  }

  reset(): void {
    this.crop = null;
    this.search = new Search();
  }

  async follow(picture: Picture, timeS: number): Promise<void> {
    const last = this.crop;
    if (last && this.snapshot.stillHolds(picture, timeS)) return;
    this.crop = last && (await this.read(picture, last));
    if (!this.crop && (last || this.search.plan(picture, timeS, [], SEARCH_PRICE).length > 0)) {
      const [found] = await this.graphs.detect(picture, Crop.whole(picture));
      if (found.score >= PRESENT) this.crop = await this.read(picture, found.crop);
    }
    if (this.crop) this.snapshot.take(picture, this.crop, timeS);
    else this.points.fill(NaN);
  }

  /** Gives the next crop, if a body is there. */
  private async read(picture: Picture, crop: Crop): Promise<Crop | null> {
    const { points, scores, nextCrop } = await this.graphs.read(picture, crop);
    if (scores[0] < PRESENT) return null;
    for (const [joint, own] of this.sources.entries()) {
      const isVisible = own.every((source) => scores[1 + source] >= VISIBLE);
      for (let axis = 0; axis < XYZ; axis++) {
        const sum = own.reduce((all, source) => all + points[XYZ * source + axis], 0);
        this.points[XYZ * joint + axis] = isVisible ? sum / own.length : NaN;
      }
    }
    return nextCrop.rounded();
  }
}

import { XYZ } from "../numbers.js";
import type { Picture } from "../picture.js";
import { Crop } from "./crop.js";
import type { Graphs, Reading } from "./graphs.js";
import { Snapshot } from "./snapshot.js";

/** The presence that keeps a hand. */
export const STAYS = 0.4;

// tracks.py gives the reasons.
const SNAPSHOT_CELLS = 32;
const SLOW = 0.6;
const COAST_S = 0.09;
const MAX_LEAD_S = 0.1;
const MIN_WAIT_S = 0.01;
const MAX_MISFIT = 0.3;
const MEMORY = 0.8;
const MIN_MEAN_PRESENCE = 0.8;

/** Reads a hand, and once more if the crop fitted it badly. Gives null where there is none. */
export async function readWell(graphs: Graphs, picture: Picture, crop: Crop, minPresence: number, maxMisfit: number) {
  let reading = await graphs.read(picture, crop);
  if (reading.scores[0] >= STAYS) {
    const better = reading.nextCrop;
    const turned = Math.hypot(better.acrossX - crop.acrossX, better.acrossY - crop.acrossY);
    const misfit = Math.hypot(better.distanceTo(crop), turned / 2) / crop.side;
    if (misfit > maxMisfit) reading = await graphs.read(picture, better);
  }
  return reading.scores[0] < minPresence || !reading.nextCrop.isCentredIn(picture) ? null : reading;
}

/** One hand, from when it is found until it is lost. */
export class Track {
  readonly points: Float32Array;
  /** When it was last read. */
  readS = 0;

  private readonly jointVelocities: Float32Array;
  private readonly snapshot = new Snapshot(SNAPSHOT_CELLS);
  private right: number;
  private presence = 1;
  private velocityX = 0;
  private velocityY = 0;
  private isSlow = false;

  constructor(
    private reading: Reading,
    picture: Picture,
    timeS: number,
  ) {
    this.points = new Float32Array(reading.points.length);
    this.jointVelocities = new Float32Array(reading.points.length);
    this.right = reading.scores[1];
    this.keep(reading, picture, timeS);
  }

  /** Where to read it next. */
  get crop(): Crop {
    return this.reading.nextCrop;
  }

  get isRight(): boolean {
    return this.right > 0.5;
  }

  get isConvincing(): boolean {
    return this.presence >= MIN_MEAN_PRESENCE;
  }

  /** Brings `points` up to this frame. Gives whether the hand is still there. */
  async follow(graphs: Graphs, picture: Picture, timeS: number): Promise<boolean> {
    if (this.snapshot.stillHolds(picture, timeS)) return true;
    const { crop, points, jointVelocities } = this;
    const readPoints = this.reading.points;
    const sinceS = timeS - this.readS;
    if (sinceS < COAST_S && this.isSlow) {
      for (let at = 0; at < points.length; at++) points[at] = readPoints[at] + jointVelocities[at] * sinceS;
      return true;
    }

    const leadS = Math.min(sinceS, MAX_LEAD_S);
    const { x, y, acrossX, acrossY } = crop;
    const ahead = new Crop(x + this.velocityX * leadS, y + this.velocityY * leadS, acrossX, acrossY);
    const reading = await readWell(graphs, picture, ahead, STAYS, MAX_MISFIT);
    if (!reading) return false;
    const waitedS = Math.max(sinceS, MIN_WAIT_S);
    this.velocityX = (reading.nextCrop.x - x) / waitedS;
    this.velocityY = (reading.nextCrop.y - y) / waitedS;
    let speed = 0;
    for (let at = 0; at < points.length; at++) {
      jointVelocities[at] = (reading.points[at] - readPoints[at]) / waitedS;
      if (at % XYZ < 2) speed = Math.max(speed, Math.abs(jointVelocities[at]));
    }
    this.isSlow = speed / crop.side < SLOW && waitedS < 2 * COAST_S;
    this.keep(reading, picture, timeS);
    return this.isConvincing;
  }

  private keep(reading: Reading, picture: Picture, timeS: number): void {
    this.presence = MEMORY * this.presence + (1 - MEMORY) * reading.scores[0];
    this.right = MEMORY * this.right + (1 - MEMORY) * reading.scores[1];
    this.reading = reading;
    this.points.set(reading.points);
    this.readS = timeS;
    this.snapshot.take(picture, reading.nextCrop, timeS);
  }
}

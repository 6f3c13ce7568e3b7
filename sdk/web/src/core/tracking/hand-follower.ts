import type { Picture } from "../picture.js";
import { Crop } from "./crop.js";
import type { Detection, Graphs } from "./graphs.js";
import { Search } from "./search.js";
import { readWell, STAYS, Track } from "./track.js";

const SURE_PALM = 0.5;
const DOUBTFUL_PALM = 0.25;
const EVIDENCE = 1.2;
const FIRST_MISFIT = 0.1;
const SAME_HAND = 0.25;
const TAKE_OVER = 1.5;
const OTHER_PERSON = 2.2;
const REMEMBER_S = 1;
const RETRY_S = 0.3;
const LOST_WINDOW = 2.5;
const LOST_PRICE = 0.5;
const TAKE_OVER_PRICE = 4;

/** Follows one or two hands: finds palms, and gives each hand a slot. hands.py gives the reasons. */
export class HandFollower {
  readonly slots: (Track | null)[];
  private readonly lastInSlot: (Track | null)[];
  private search = new Search();

  constructor(
    private readonly graphs: Graphs,
    count: number,
  ) {
    this.slots = new Array<Track | null>(count).fill(null);
    this.lastInSlot = [...this.slots];
  }

  reset(): void {
    this.slots.fill(null);
    this.lastInSlot.fill(null);
    this.search = new Search();
  }

  async follow(picture: Picture, timeS: number): Promise<void> {
    for (const slot of this.slots.keys()) {
      const lost = this.lostWithin(slot, timeS, RETRY_S);
      if (lost) await this.consider(picture, { crop: lost.crop, score: SURE_PALM }, timeS);
    }
    let windows = await this.followTracks(picture, timeS);
    if (windows.length === 0) windows = this.search.plan(picture, timeS, this.crops, this.searchPrice(timeS));
    for (const window of windows) await this.searchIn(picture, window, timeS);
    this.dropExtraTrack();
    this.slots.forEach((track, slot) => (this.lastInSlot[slot] = track ?? this.lastInSlot[slot]));
  }

  private get crops(): Crop[] {
    return this.slots.flatMap((track) => track?.crop ?? []);
  }

  private get isFull(): boolean {
    return !this.slots.includes(null);
  }

  /** Of slots that are all taken. */
  private get smallestSlot(): number {
    const { crops } = this;
    return crops.length === 2 && crops[1].side < crops[0].side ? 1 : 0;
  }

  /** Gives a window for each hand that is lost. */
  private async followTracks(picture: Picture, timeS: number): Promise<Crop[]> {
    const windows = [];
    for (const [slot, track] of this.slots.entries()) {
      if (!track || (await track.follow(this.graphs, picture, timeS))) continue;
      this.slots[slot] = null;
      if (!track.isConvincing) {
        this.lastInSlot[slot] = null;
      } else if (this.search.spend(timeS, LOST_PRICE)) {
        const { x, y, acrossX, acrossY } = track.crop;
        windows.push(new Crop(x, y, LOST_WINDOW * acrossX, LOST_WINDOW * acrossY));
      }
    }
    return windows;
  }

  private lostWithin(slot: number, timeS: number, seconds: number): Track | null {
    const last = this.lastInSlot[slot];
    return last && !this.slots[slot] && timeS - last.readS < seconds ? last : null;
  }

  private searchPrice(timeS: number): number {
    if (this.isFull) return TAKE_OVER_PRICE;
    return this.slots.some((_, slot) => this.lostWithin(slot, timeS, REMEMBER_S)) ? LOST_PRICE : 1;
  }

  private async searchIn(picture: Picture, window: Crop, timeS: number): Promise<void> {
    const found = await this.graphs.detect(picture, window);
    const wanted = found.filter(({ score, crop }) => score >= DOUBTFUL_PALM && this.isWanted(crop));
    for (const palm of wanted) {
      if (palm === wanted[0] || palm.score >= SURE_PALM) await this.consider(picture, palm, timeS);
    }
  }

  /** Reads a detected palm if it could get a slot, and gives it one if it is a hand. */
  private async consider(picture: Picture, { crop, score }: Detection, timeS: number): Promise<void> {
    if (!this.isWanted(crop)) return;
    const reading = await readWell(this.graphs, picture, crop, Math.max(EVIDENCE - score, STAYS), FIRST_MISFIT);
    if (!reading || !this.isWanted(reading.nextCrop)) return;
    if (this.isFull) this.slots[this.smallestSlot] = null;
    const track = new Track(reading, picture, timeS);
    this.slots[this.slotFor(track)] = track;
  }

  private isWanted(crop: Crop): boolean {
    const { crops } = this;
    if (crops.some((known) => holdOneHand(crop, known) || known.side > OTHER_PERSON * crop.side)) return false;
    return !this.isFull || crop.side > TAKE_OVER * crops[this.smallestSlot].side;
  }

  /** The free slot of a hand just lost near here, or else the one that its handedness names. */
  private slotFor(found: Track): number {
    if (this.slots.length === 1 || this.slots[1]) return 0;
    if (this.slots[0]) return 1;
    const [first, second] = [0, 1].map((slot) => {
      const lost = this.lostWithin(slot, found.readS, REMEMBER_S);
      return lost ? Math.min(lost.crop.distanceTo(found.crop) / lost.crop.side, 1) : 1;
    });
    return second < first || (second === first && found.isRight) ? 1 : 0;
  }

  /** Two tracks may have slid onto one hand, or a much nearer hand may have arrived. */
  private dropExtraTrack(): void {
    const { crops, smallestSlot } = this;
    if (crops.length < 2) return;
    const [smaller, larger] = [crops[smallestSlot], crops[1 - smallestSlot]];
    if (holdOneHand(smaller, larger) || larger.side > OTHER_PERSON * smaller.side) this.slots[smallestSlot] = null;
  }
}

function holdOneHand(first: Crop, second: Crop): boolean {
  return first.distanceTo(second) < SAME_HAND * Math.max(first.side, second.side);
}

import type { Bundle } from "./bundle.js";
import { RGB_CHANNELS } from "./numbers.js";

const STILL_S = 1.2;
const FIRST_STEPS = 3;
const CELL = 4;
const CHANGED_LEVELS = 7;

/** Compares the last square of each step with the one at which the picture last changed. */
export class Dozing {
  private readonly size: number;
  private readonly channels: number;
  private readonly cellsAcross: number;
  private readonly stillStepsNeeded: number;
  private readonly cells: Int32Array;
  private readonly newCells: Int32Array;
  private hasCells = false;
  private stillSteps = 0;

  constructor(bundle: Bundle) {
    const { frames, hop, interval_s: intervalS } = bundle.manifest.timing;
    this.size = bundle.size;
    this.channels = bundle.colour ? RGB_CHANNELS : 1;
    this.cellsAcross = Math.floor(bundle.size / CELL);
    this.stillStepsNeeded = Math.round(Math.max(STILL_S, frames * intervalS) / (hop * intervalS));
    this.cells = new Int32Array(this.cellsAcross ** 2 * this.channels);
    this.newCells = this.cells.slice();
  }

  get isAsleep(): boolean {
    return this.stillSteps > this.stillStepsNeeded;
  }

  reset(): void {
    this.hasCells = false;
    this.stillSteps = 0;
  }

  watch(square: ArrayLike<number>): void {
    this.sumCells(square);
    if (this.hasCells && !this.hasChanged()) {
      this.stillSteps++;
      return;
    }
    this.cells.set(this.newCells);
    this.stillSteps = this.hasCells ? 0 : Math.max(this.stillStepsNeeded - FIRST_STEPS + 1, 0);
    this.hasCells = true;
  }

  private sumCells(square: ArrayLike<number>): void {
    const { size, channels, cellsAcross, newCells } = this;
    newCells.fill(0);
    for (let y = 0; y < cellsAcross * CELL; y++) {
      const firstCell = Math.floor(y / CELL) * cellsAcross;
      for (let channel = 0; channel < channels; channel++) {
        let at = y * size * channels + channel;
        for (let column = 0; column < cellsAcross; column++) {
          let sum = 0;
          for (let x = 0; x < CELL; x++, at += channels) sum += square[at];
          newCells[(firstCell + column) * channels + channel] += sum;
        }
      }
    }
  }

  private hasChanged(): boolean {
    return this.cells.some((sum, cell) => Math.abs(this.newCells[cell] - sum) > CHANGED_LEVELS * CELL * CELL);
  }
}

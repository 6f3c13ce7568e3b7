import { clamp } from "../numbers.js";
import type { Picture } from "../picture.js";

/** A turned square in the upright picture: its centre, and the vector along its top edge. */
export class Crop {
  readonly side: number;

  constructor(
    readonly x: number,
    readonly y: number,
    readonly acrossX: number,
    readonly acrossY = 0,
  ) {
    this.side = Math.hypot(acrossX, acrossY);
  }

  /** The smallest upright square around the picture's region. */
  static whole({ left, top, right, bottom }: Picture): Crop {
    return new Crop((left + right) / 2, (top + bottom) / 2, Math.max(right - left, bottom - top));
  }

  /** An upright square at x and y, which run from 0 to 1 in the whole crop, moved to lie inside the region. */
  static window(picture: Picture, x: number, y: number, share: number): Crop {
    const whole = Crop.whole(picture);
    const side = share * whole.side;
    const offset = (place: number, length: number) => {
      const slack = Math.max(length - side, 0) / 2;
      return clamp((place - 0.5) * whole.side, -slack, slack);
    };
    const { left, top, right, bottom } = picture;
    return new Crop(whole.x + offset(x, right - left), whole.y + offset(y, bottom - top), side);
  }

  /** One row of a graph's output. */
  static ofRow(values: ArrayLike<number>, row: number): Crop {
    return new Crop(values[4 * row], values[4 * row + 1], values[4 * row + 2], values[4 * row + 3]);
  }

  /** Whole pixels, so that runtimes which differ in the last digits still sample the same crop. */
  rounded(): Crop {
    return Crop.ofRow([this.x, this.y, this.acrossX, this.acrossY].map(Math.round), 0);
  }

  distanceTo(other: Crop): number {
    return Math.hypot(this.x - other.x, this.y - other.y);
  }

  isCentredIn({ left, top, right, bottom }: Picture): boolean {
    return left <= this.x && this.x <= right && top <= this.y && this.y <= bottom;
  }
}

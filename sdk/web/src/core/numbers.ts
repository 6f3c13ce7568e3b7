/** The index of the label `none`, which comes before the gestures. */
export const NONE = 0;

/** The coordinates of a point in space. A model may read only the first two. */
export const XYZ = 3;
export const RGB_CHANNELS = 3;
export const HAND_JOINTS = 21;
export const BODY_JOINTS = 25;

/** How often hands are followed for teaching, and taught gestures are matched. */
export const TICK_S = 1 / 15;

export function clamp(value: number, least: number, most: number): number {
  return value < least ? least : value > most ? most : value;
}

export function product(sizes: readonly number[]): number {
  return sizes.reduce((all, size) => all * size, 1);
}

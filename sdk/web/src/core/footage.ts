import type { Bundle } from "./bundle.js";
import type { Engine } from "./engine.js";
import type { Frame } from "./frame.js";
import { XYZ } from "./numbers.js";

// The video that every platform's cost is given for.
export const FPS = 30;
const WIDTH = 640;
const HEIGHT = 480;

const ROOM_LEVEL = 40;
const STRIPE_WIDTH = 61;
const BAR_LEVEL = 200;
const BAR_WIDTH = 60;

/** Made-up input to time a bundle on: one second of frames or skeletons, over and over. */
export class Footage {
  readonly name: string;
  private readonly items: (Frame | Float32Array)[];

  constructor({ isVideo, joints }: Bundle) {
    this.name = isVideo ? "made-up 640x480 luma at 30 fps" : "made-up keypoints at 30 fps";
    this.items = Array.from({ length: FPS }, (_, at) => (isVideo ? movingBar(at) : swayingSkeleton(at, joints.length)));
  }

  /** Pushes the frame with this number, at its own time. */
  push(engine: Engine, index: number): Promise<unknown> {
    const item = this.items[index % FPS];
    return item instanceof Float32Array ? engine.pushKeypoints(item, index / FPS) : engine.push(item, index / FPS);
  }
}

/** A bright bar that swings across a dark, striped room. The cost hardly depends on the picture. */
function movingBar(index: number): Frame {
  const data = new Uint8Array(WIDTH * HEIGHT).map((_, at) => ROOM_LEVEL + (at % STRIPE_WIDTH));
  const left = Math.floor(WIDTH / 2 + (WIDTH / 3) * Math.sin((2 * Math.PI * index) / FPS));
  for (let row = HEIGHT / 3; row < HEIGHT; row++) {
    data.fill(BAR_LEVEL, row * WIDTH + left, row * WIDTH + left + BAR_WIDTH);
  }
  return { data, width: WIDTH, height: HEIGHT, format: "gray" };
}

function swayingSkeleton(index: number, joints: number): Float32Array {
  return new Float32Array(XYZ * joints).map((_, at) => Math.sin(2 * at) + 0.1 * Math.sin(index / 5 + at));
}

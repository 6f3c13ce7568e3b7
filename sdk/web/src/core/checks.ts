import type { Bundle } from "./bundle.js";
import { parse } from "./json.js";
import { Picture } from "./picture.js";
import { Resizer } from "./resizer.js";
import { openModel, Stepper } from "./stepper.js";

/** The most that a probability may differ between machines. */
const TOLERANCE = 0.03;

interface Checks {
  shape: [ticks: number, rows: number, columns: number];
  input: number[];
  expected: { onnx: { scores: number[]; clip_scores: number[] } };
}

/** Whether this browser answers a bundle's synthetic input as the model did at export. */
export async function passesChecks(bundle: Bundle): Promise<boolean> {
  const { shape, input, expected } = parse(await bundle.read("checks.json")) as unknown as Checks;
  const [ticks, height, width] = shape;
  const stepper = new Stepper(bundle, await openModel(bundle), false);
  const resizer = new Resizer(bundle.size, bundle.colour);
  const tickLength = input.length / ticks;
  for (let first = 0; first < input.length; first += tickLength) {
    const values = input.slice(first, first + tickLength);
    const frame = { data: Uint8Array.from(values), width, height, format: "gray" } as const;
    if (bundle.isVideo) resizer.resize(new Picture().set(frame));
    await stepper.add(bundle.isVideo ? resizer.square : Float32Array.from(values));
  }
  const agree = (got: Float32Array, wanted: number[]) =>
    got.every((score, label) => Math.abs(score - wanted[label]) <= TOLERANCE);
  return agree(stepper.scores, expected.onnx.scores) && agree(stepper.clipScores, expected.onnx.clip_scores);
}

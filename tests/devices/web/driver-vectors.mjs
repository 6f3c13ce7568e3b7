// Answers the cases of tests/conformance. Each export is a command.
import { Clock } from "../../../sdk/web/build/core/clock.js";
import { Picture } from "../../../sdk/web/build/core/picture.js";
import { Resizer } from "../../../sdk/web/build/core/resizer.js";
import { Crop } from "../../../sdk/web/build/core/tracking/crop.js";
import { HandFollower } from "../../../sdk/web/build/core/tracking/hand-follower.js";
import { Sampler } from "../../../sdk/web/build/core/tracking/sampler.js";
import { SteadyHand } from "../../../sdk/web/build/core/tracking/steady-hand.js";
import { Trigger, triggerSettings } from "../../../sdk/web/build/core/trigger.js";

const PIXEL_BYTES = { rgb: 3, bgr: 3, rgba: 4, bgra: 4 };

export function clock(given) {
  const ticker = new Clock(given.interval_s);
  return given.times_s.map((timeS) => {
    try {
      return [ticker.advance(timeS), ticker.startedStream];
    } catch (error) {
      return error.message;
    }
  });
}

/** At each step: the gesture that fires, the one that is held, and the one that is released. */
export function trigger({ settings, sensitivity, muted, scores }) {
  const own = new Trigger(triggerSettings(settings, sensitivity), muted);
  return scores.map((row, step) => [own.update(Float32Array.from(row), step / 10), own.held, own.released]);
}

/** `rowStride` is in bytes. */
function patterned(given, rowStride) {
  const { width, height, rotation, multiplier, offset, modulus } = given;
  const data = new Uint8Array(2 * height * rowStride).map((_, at) => (at * multiplier + offset) % modulus);
  const format = given.format === "yuv" ? "nv12" : given.format;
  const picture = new Picture(given.mirrored, given.region ?? undefined);
  return picture.set({ data, width, height, format, rowStride, rotation });
}

export function resize(given) {
  const resizer = new Resizer(given.size, given.colour ?? false);
  resizer.resize(patterned(given, given.row_stride));
  return [...resizer.square];
}

export function crops(given) {
  const pixels = new Uint8ClampedArray(3 * given.size ** 2);
  const picture = patterned(given, given.row_stride * (PIXEL_BYTES[given.format] ?? 1));
  new Sampler(given.size).rgb(picture, new Crop(...given.crop), pixels);
  return [...pixels];
}

/** Gives the recorded answers, and notes the calls. */
class RecordedGraphs {
  recorded = [];
  calls = [];

  answer(graph, { x, y, acrossX, acrossY }) {
    this.calls.push([graph, x, y, acrossX, acrossY]);
    return this.recorded[this.calls.length - 1].answer;
  }

  async detect(picture, window) {
    const answer = this.answer("detector", window);
    return answer.scores.map((score, at) => ({ score: Math.fround(score), crop: new Crop(...answer.crops[at]) }));
  }

  async read(picture, crop) {
    const answer = this.answer("landmarks", crop);
    const nextCrop = new Crop(...answer.next_crop[0]);
    const points = new Float32Array(63).map((_, at) => [nextCrop.x, nextCrop.y, 0][at % 3]);
    return { points, scores: Float32Array.from(answer.scores), nextCrop };
  }
}

/** At each frame: the calls, each slot's place, and its side. */
export async function slots({ hands, width, height, frames }) {
  const graphs = new RecordedGraphs();
  const follower = new HandFollower(graphs, hands);
  const answers = [];
  for (const frame of frames) {
    const isBright = (x, y) => frame.boxes.some((box) => x >= box[0] && y >= box[1] && x < box[2] && y < box[3]);
    const data = new Uint8Array(width * height).map((_, at) => (isBright(at % width, (at / width) | 0) ? 200 : 60));
    Object.assign(graphs, { recorded: frame.calls, calls: [] });
    await follower.follow(new Picture().set({ data, width, height, format: "gray" }), frame.time_s);
    const places = follower.slots.map((track) => track && [...track.points.subarray(0, 2)]);
    answers.push([graphs.calls, places, follower.slots.map((track) => track?.isRight ?? false)]);
  }
  return answers;
}

export function pointer(given) {
  const steady = new SteadyHand();
  return given.frames.map((frame) => {
    const hand = steady.update(Float32Array.from(frame.points), true, given, frame.time_s);
    return [...hand.pointer, hand.pinch];
  });
}

import { BadExampleError } from "../../errors.js";
import type { Example, Figure } from "./examples.js";
import type { Lesson } from "./graphs.js";
import type { Take } from "./recent.js";

// refusals.py gives the reasons.
const FEWEST_TICKS = 4;
const COVERED_END = 0.35;
const EVENT_ERROR_S = 0.1;

export function unseen(figure: Figure): BadExampleError {
  const part = figure.id === "hands" ? "hand" : "body";
  const message = `There is no ${part} in view, or only for a moment. Show the gesture nearer, and in good light.`;
  return new BadExampleError(message, "unseen");
}

/** Throws if an example is not to be taught. `trainedLike` is the trained gesture that it was taken for. */
export function checkLesson(
  lesson: Lesson,
  label: string,
  known: readonly Example[],
  trainedLike: string | null,
  figure: Figure,
): void {
  if (lesson.seenTicks < FEWEST_TICKS) throw unseen(figure);
  const most = Math.max(...lesson.likeness);
  const taughtLike = most > 0 ? known[lesson.likeness.indexOf(most)].label : null;
  const like = taughtLike ?? trainedLike ?? label;
  if (like !== label) {
    const message = `The gesture is too like "${like}", which is known already. Choose one that differs more.`;
    throw new BadExampleError(message, "too-like", like);
  }
  if (lesson.isOrdinary && taughtLike === null) {
    const message = "The gesture is too like ordinary movement. Make it larger, or give it a clearer pose.";
    throw new BadExampleError(message, "ordinary");
  }
}

/** The trained gesture that is the whole example. */
export function takenFor({ held, startS, endS }: Lesson, take: Take, poses: readonly string[]): string | null {
  const events = take.events.filter(({ label }) => poses.includes(label) === held);
  if (events.length !== 1) return null;
  const [event] = events;
  const slackS = COVERED_END * (endS - startS) + EVENT_ERROR_S;
  const covers = event.startS - take.beganS <= startS + slackS && event.endS - take.beganS >= endS - slackS;
  return held || covers ? event.label : null;
}

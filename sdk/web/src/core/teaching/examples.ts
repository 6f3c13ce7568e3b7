import { GestletError, messageOf } from "../../errors.js";
import type { Bundle } from "../bundle.js";
import { expect, list, object, parse, text, whole } from "../json.js";
import { BODY_JOINTS, HAND_JOINTS } from "../numbers.js";

export const MAX_TICKS = 900;
export const MAX_EXAMPLES = 1000;
const KIND = "gestlet_taught";
const FORMAT_VERSION = 1;
const FLOAT_BYTES = 4;

/** What gestures are taught on. One tick of an example has x and y of each of its joints. */
export interface Figure {
  id: "hands" | "body";
  joints: number;
}

export interface Example {
  label: string;
  held: boolean;
  /** The values of each tick, with NaN where missing. */
  points: Float32Array;
}

export function figureOf({ isVideo, joints }: Bundle): Figure | null {
  const mayEndInHands = [HAND_JOINTS, 2 * HAND_JOINTS, BODY_JOINTS + 2 * HAND_JOINTS].includes(joints.length);
  if (isVideo || (mayEndInHands && joints.at(-1)?.endsWith("pinky_tip"))) {
    return { id: "hands", joints: 2 * HAND_JOINTS };
  }
  return joints.length === BODY_JOINTS && joints[0] === "spine_base" ? { id: "body", joints: BODY_JOINTS } : null;
}

export function checkedLabel(label: unknown): string {
  const cleaned = typeof label === "string" ? label.normalize("NFC").replace(/[\p{Z}\p{Cc}]+/gu, " ").trim() : "";
  if (cleaned === "" || Array.from(cleaned).length > 100 || cleaned.toLowerCase() === "none") {
    throw new GestletError('A label needs 1 to 100 characters, and cannot be "none".');
  }
  return cleaned;
}

/** Reads the file that stores what was taught to a bundle. docs/teaching-hosts.md defines it. */
export function readTaught(content: Uint8Array | string, bundle: Bundle, figure: Figure): Example[] {
  try {
    const json = parse(content);
    expect(json.kind === KIND, "kind");
    if (json.format_version !== FORMAT_VERSION) {
      throw new GestletError("The taught gestures have a format version that this package does not read. Upgrade it.");
    }
    const madeFor = object(json.made_for, "made_for");
    const gestures = bundle.manifest.labels.slice(1);
    if (madeFor.figure !== figure.id || JSON.stringify(madeFor.gestures) !== JSON.stringify(gestures)) {
      throw new GestletError(`The taught gestures were made for another bundle than ${bundle.name}. Teach them again.`);
    }
    const examples = list(json.examples, "examples");
    whole(examples.length, 0, MAX_EXAMPLES, "the number of examples");
    return examples.map((example) => readExample(example, figure));
  } catch (error) {
    if (error instanceof GestletError) throw error;
    throw new GestletError(`The file holds no taught gestures, or is damaged (${messageOf(error)}). Copy it again.`);
  }
}

export function writeTaught(examples: readonly Example[], bundle: Bundle, figure: Figure): string {
  return JSON.stringify({
    kind: KIND,
    format_version: FORMAT_VERSION,
    tools: { gestlet: "Web" },
    made_for: { figure: figure.id, gestures: bundle.manifest.labels.slice(1) },
    examples: examples.map(({ label, held, points }) => ({ label, held, points: toBase64(points) })),
  });
}

// The file's floats are little-endian, as they are in the memory of every browser.
function readExample(value: unknown, figure: Figure): Example {
  const { label, held, points } = object(value, "an example");
  const bytes = Uint8Array.from(atob(text(points, "points")), (character) => character.charCodeAt(0));
  whole(bytes.length / (2 * figure.joints * FLOAT_BYTES), 1, MAX_TICKS, "the length of an example");
  expect(typeof held === "boolean", "held");
  return { label: checkedLabel(label), held, points: new Float32Array(bytes.buffer) };
}

function toBase64(points: Float32Array): string {
  const bytes = new Uint8Array(points.buffer, points.byteOffset, points.byteLength);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

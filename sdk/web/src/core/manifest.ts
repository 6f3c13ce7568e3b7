import { GestletError, messageOf } from "../errors.js";
import type { Manifest } from "../types.js";
import { expect, type JsonObject, list, object, parse, text, whole } from "./json.js";
import { XYZ } from "./numbers.js";

const FORMAT_VERSION = 2;
/** The outputs that every model has. */
export const OUTPUTS = ["scores", "clip_scores", "ago_s", "next_past"] as const;

// Python's limits. They keep a damaged manifest from taking all the memory.
const MAX_FRAMES = 256;
const MAX_STATE_SIZE = 1 << 26;
const MIN_INTERVAL_S = 0.001;
export const MAX_SIZE = 1024;

/** Unknown keys are passed over at every depth, so the manifest can gain optional ones. */
export function readManifest(content: Uint8Array, name: string): Manifest {
  try {
    const json = parse(content);
    const version = whole(json.format_version, 1, Infinity, "format_version");
    if (version > FORMAT_VERSION) {
      throw new GestletError(
        `${name} has format version ${version}, and this package reads up to version ${FORMAT_VERSION}. Upgrade it.`,
      );
    }
    const model = text(json.model, "model");
    const input = object(json.input, "input");
    if (input.flow) throw new GestletError(`${name} holds ${model}, which needs optical flow and runs in Python only.`);
    checkInput(input);
    checkModel(json);
    return json as unknown as Manifest;
  } catch (error) {
    if (error instanceof GestletError) throw error;
    throw new GestletError(`The manifest of ${name} is damaged (${messageOf(error)}). Copy the bundle again.`);
  }
}

function checkInput(input: JsonObject): void {
  if (text(input.kind, "kind") === "video") {
    whole(input.size, 1, MAX_SIZE, "size");
    return;
  }
  whole(input.axes, 1, XYZ, "axes");
  const joints = list(object(input.skeleton, "skeleton").joints, "joints");
  expect(joints.length > 0 && joints.every((joint) => typeof joint === "string"), "joints");
  if (input.tracking) whole(object(input.tracking, "tracking").hands, 0, 2, "hands");
  for (const sources of list(input.body_sources ?? [], "body_sources")) list(sources, "body_sources");
}

function checkModel(json: JsonObject): void {
  const labels = list(json.labels, "labels");
  expect(labels.length > 0 && labels.every((label) => typeof label === "string"), "labels");
  const timing = object(json.timing, "timing");
  expect(typeof timing.interval_s === "number" && timing.interval_s >= MIN_INTERVAL_S, "interval_s");
  whole(timing.hop, 1, whole(timing.frames, 1, MAX_FRAMES, "frames"), "hop");
  whole(json.state_size, 1, MAX_STATE_SIZE, "state_size");

  const trigger = object(json.trigger, "trigger");
  for (const key of ["fire_at", "steps", "rearm_below", "quiet_s"]) expect(typeof trigger[key] === "number", key);
  for (const pose of list(trigger.held ?? [], "held")) whole(pose, 1, labels.length - 1, "held");
  for (const pair of list(trigger.returns ?? [], "returns")) list(pair, "returns");

  const outputs = list(json.outputs ?? OUTPUTS, "outputs");
  for (const output of OUTPUTS) expect(outputs.includes(output), `the output ${output}`);
  object(json.files, "files");
  const { onnx } = object(json.formats, "formats");
  if (onnx) text(object(onnx, "onnx").path, "path");
}

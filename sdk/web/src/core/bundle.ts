import { GestletError, messageOf } from "../errors.js";
import type { Manifest } from "../types.js";
import { type Bytes, hasHash } from "./hashes.js";
import { readManifest } from "./manifest.js";
import { RGB_CHANNELS } from "./numbers.js";

/** No part of it starts with a dot, so it cannot lead out of the bundle. */
const FILE_NAME = /^\w[\w.-]*(\/\w[\w.-]*)*$/;

export type ReadFile = (path: string) => Promise<Bytes>;

/** A bundle's manifest, and its files, each checked by hash as it is read. */
export class Bundle {
  readonly isVideo: boolean;
  readonly colour: boolean;
  /** The side of a video model's square. */
  readonly size: number;
  readonly axes: number;
  readonly joints: readonly string[];
  // What its tracker follows. It has none if it reads video, or was trained on keypoint files.
  readonly trackedHands: number;
  readonly tracksBody: boolean;

  private constructor(
    readonly name: string,
    readonly manifest: Manifest,
    private readonly readFile: ReadFile,
  ) {
    const { input } = manifest;
    this.isVideo = input.kind === "video";
    this.colour = input.colour ?? false;
    this.size = input.size ?? 0;
    this.axes = input.axes ?? 0;
    this.joints = input.skeleton?.joints ?? [];
    this.trackedHands = input.tracking?.hands ?? 0;
    this.tracksBody = input.tracking?.body ?? false;
  }

  static async open(name: string, readFile: ReadFile): Promise<Bundle> {
    return new Bundle(name, readManifest(await readUnchecked(name, readFile, "manifest.json"), name), readFile);
  }

  /** The shape of the graph's `step` input: bytes for video, floats for keypoints. */
  get stepShape(): number[] {
    const { frames } = this.manifest.timing;
    if (!this.isVideo) return [1, frames, this.joints.length, this.axes + 1];
    return [1, frames, this.size, this.size, ...(this.colour ? [RGB_CHANNELS] : [])];
  }

  get onnx(): { path: string; precision: string } {
    const { onnx } = this.manifest.formats;
    if (!onnx) throw new GestletError(`${this.name} has no onnx model. Run \`gestlet export\` with \`--to onnx\`.`);
    return onnx;
  }

  has(path: string): boolean {
    return Object.hasOwn(this.manifest.files, path);
  }

  async read(path: string): Promise<Bytes> {
    if (!FILE_NAME.test(path)) throw new GestletError(`${path} points outside the bundle ${this.name}.`);
    const bytes = await readUnchecked(this.name, this.readFile, path);
    if (!(await hasHash(path, bytes, this.manifest.files[path]))) {
      throw new GestletError(
        `${this.name} is damaged: ${path} does not match its SHA-256 in the manifest. Copy the bundle again.`,
      );
    }
    return bytes;
  }
}

async function readUnchecked(name: string, readFile: ReadFile, path: string): Promise<Bytes> {
  try {
    return await readFile(path);
  } catch (error) {
    throw new GestletError(`${name} has no readable ${path} (${messageOf(error)}). Give the whole .gestlet folder.`);
  }
}

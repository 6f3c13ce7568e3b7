import { type Graph, type GraphFolder, type Inputs, tensor } from "../graph.js";
import { RGB_CHANNELS } from "../numbers.js";
import type { Picture } from "../picture.js";
import { Crop } from "./crop.js";
import { Sampler } from "./sampler.js";

/** What the landmark graph said about a crop. */
export interface Reading {
  points: Float32Array;
  /** The probability that a hand or body is there. Then that it is a right hand, or that each joint is visible. */
  scores: Float32Array;
  nextCrop: Crop;
}

export interface Detection {
  score: number;
  crop: Crop;
}

/** The detector and the landmark graph, of hands or of bodies. */
export interface Graphs {
  /** Best first. */
  detect(picture: Picture, window: Crop): Promise<Detection[]>;
  read(picture: Picture, crop: Crop): Promise<Reading>;
}

export async function loadGraphs(folder: GraphFolder): Promise<Graphs> {
  const detector = new CropGraph(await folder.open("detector", ["scores", "crops"]));
  const landmarks = new CropGraph(await folder.open("landmarks", ["points", "scores", "next_crop"]));
  return {
    async detect(picture, window) {
      const { scores, crops } = await detector.run(picture, window);
      return Array.from(scores, (score, row) => ({ score, crop: Crop.ofRow(crops, row).rounded() }));
    },
    async read(picture, crop) {
      const { points, scores, next_crop: nextCrop } = await landmarks.run(picture, crop);
      return { points, scores, nextCrop: Crop.ofRow(nextCrop, 0) };
    },
  };
}

class CropGraph<Output extends string> {
  private readonly graph: Graph<Output>;
  private readonly sampler: Sampler;
  private readonly rgb: Uint8ClampedArray;
  private readonly place = new Float32Array(4);
  private readonly inputs: Inputs;

  constructor({ graph, size }: { graph: Graph<Output>; size: number }) {
    this.graph = graph;
    this.sampler = new Sampler(size);
    this.rgb = new Uint8ClampedArray(size * size * RGB_CHANNELS);
    const pixels = tensor(new Uint8Array(this.rgb.buffer), 1, size, size, RGB_CHANNELS);
    this.inputs = { pixels, crop: tensor(this.place, 1, 4) };
  }

  run(picture: Picture, crop: Crop): Promise<Record<Output, Float32Array>> {
    this.sampler.rgb(picture, crop, this.rgb);
    this.place.set([crop.x, crop.y, crop.acrossX, crop.acrossY]);
    return this.graph.run(this.inputs);
  }
}

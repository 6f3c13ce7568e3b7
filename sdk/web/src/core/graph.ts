import { env, InferenceSession, Tensor } from "onnxruntime-web/wasm";

import { GestletError, messageOf } from "../errors.js";
import type { ReadFile } from "./bundle.js";
import type { Bytes } from "./hashes.js";
import { object, parse, text, whole } from "./json.js";
import { MAX_SIZE } from "./manifest.js";

export type Inputs = Record<string, Tensor>;

/** The tensor shares its memory with `values`, so it is made once and refilled. */
export function tensor(values: Float32Array | Uint8Array, ...shape: number[]): Tensor {
  return values instanceof Uint8Array ? new Tensor("uint8", values, shape) : new Tensor("float32", values, shape);
}

/** Says where the WebAssembly of ONNX Runtime is. One thread needs no special headers from the page's server. */
export function useRuntime(wasm: string | Uint8Array): void {
  if (typeof wasm === "string") env.wasm.wasmPaths = { wasm };
  else env.wasm.wasmBinary = wasm;
  env.wasm.numThreads = 1;
  env.logLevel = "error";
}

/** One ONNX graph, whose outputs are all floats. */
export class Graph<Output extends string> {
  private constructor(
    private readonly name: string,
    private readonly session: InferenceSession,
    private readonly outputs: readonly Output[],
  ) {}

  static async open<Output extends string>(name: string, content: Bytes, outputs: readonly Output[]) {
    try {
      const session = await InferenceSession.create(content, { executionProviders: ["wasm"], logSeverityLevel: 3 });
      return new Graph(name, session, outputs);
    } catch (error) {
      throw cannotRun(name, error);
    }
  }

  async run(inputs: Inputs): Promise<Record<Output, Float32Array>> {
    try {
      const tensors = await this.session.run(inputs, this.outputs);
      const answer = {} as Record<Output, Float32Array>;
      for (const output of this.outputs) answer[output] = tensors[output].data as Float32Array;
      return answer;
    } catch (error) {
      throw cannotRun(this.name, error);
    }
  }
}

function cannotRun(name: string, error: unknown): GestletError {
  return new GestletError(`ONNX Runtime Web ${env.versions.web ?? ""} cannot run ${name}: ${messageOf(error)}`);
}

/** The graphs of a tracker or of the matcher, with their index. */
export class GraphFolder {
  constructor(
    private readonly path: string,
    private readonly read: ReadFile,
  ) {}

  /** `size` is the side of the square of pixels that a tracker's graph takes. */
  async open<Output extends string>(name: string, outputs: readonly Output[]) {
    try {
      const entry = object(parse(await this.read(`${this.path}/graphs.json`))[name], name);
      const file = `${this.path}/${text(entry.path, "path")}`;
      const size = whole(entry.size ?? 1, 1, MAX_SIZE, "size");
      return { graph: await Graph.open(file, await this.read(file), outputs), size };
    } catch (error) {
      if (error instanceof GestletError) throw error;
      throw new GestletError(`The graphs in ${this.path} cannot be read (${messageOf(error)}). Copy them again.`);
    }
  }
}

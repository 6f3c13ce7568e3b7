import type { BenchmarkOptions, BenchmarkReport, BundleSource } from "../types.js";
import { Connection } from "./connection.js";
import { locate } from "./locate.js";

/** Times a bundle in a worker of its own, on made-up input. */
export async function benchmark(bundle: BundleSource, options: BenchmarkOptions = {}): Promise<BenchmarkReport> {
  const places = locate(bundle);
  const connection = new Connection();
  try {
    return await connection.call("benchmark", [places, options]);
  } finally {
    connection.close();
  }
}

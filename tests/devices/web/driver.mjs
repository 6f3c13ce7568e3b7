// Drives the web host's core in Node for test_hosts.py: each command prints one JSON value.
import { readFileSync } from "node:fs";
import { type } from "node:os";

import { runBenchmark } from "../../../sdk/web/build/core/benchmark.js";
import { useRuntime } from "../../../sdk/web/build/core/graph.js";
import { GestletError } from "../../../sdk/web/build/errors.js";
import { openBundle, shipped } from "./driver-files.mjs";
import * as play from "./driver-play.mjs";
import * as vectors from "./driver-vectors.mjs";

async function answer(command, path, ...rest) {
  if (command in vectors) {
    const answers = [];
    for (const one of JSON.parse(readFileSync(path))) answers.push(await vectors[command](one));
    return answers;
  }
  if (command in play) return play[command](JSON.parse(readFileSync(path)));
  const bundle = await openBundle(path);
  if (command === "check-files") {
    for (const name of rest) await bundle.read(name);
    return { checked: rest.length };
  }
  if (command !== "benchmark") throw new Error(`There is no command ${command}.`);
  const [seconds, sustainS] = rest.map(Number);
  return runBenchmark(bundle, shipped, { board: "Node, not a phone", os: type() }, { seconds, sustainS });
}

useRuntime(readFileSync(new URL("../../../sdk/web/dist/ort-wasm-simd-threaded.wasm", import.meta.url)));
try {
  console.log(JSON.stringify(await answer(...process.argv.slice(2))));
} catch (error) {
  if (!(error instanceof GestletError)) throw error;
  console.log(JSON.stringify({ error: error.message }));
}

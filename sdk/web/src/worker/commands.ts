import { runBenchmark } from "../core/benchmark.js";
import { Bundle } from "../core/bundle.js";
import { Engine } from "../core/engine.js";
import { useRuntime } from "../core/graph.js";
import type { Commands, Knowledge, Places } from "../messages.js";
import { readerOf } from "./files.js";
import { FrameReader } from "./frames.js";

const frames = new FrameReader();
/** A worker serves one recognizer, and `load` is its first call. */
let engine: Engine;

function openBundle(places: Places): Promise<Bundle> {
  useRuntime(places.wasm);
  return Bundle.open(places.name, readerOf(places.bundle));
}

function knowledge(): Knowledge {
  return { labels: engine.teacher.labels, taught: engine.teacher.gestures, canTeach: engine.canTeach };
}

export const commands: Commands = {
  async load(places, options) {
    engine = await Engine.load(await openBundle(places), readerOf(places.shipped), options);
    await engine.loadTrackers(); // now, since a download at the first frame would break the stream
    return { manifest: engine.bundle.manifest, knowledge: knowledge() };
  },
  async push(frame, timeS) {
    try {
      return { result: await engine.push(frames.describe(frame), timeS), dueS: engine.dueS };
    } finally {
      if ("close" in frame) frame.close(); // a camera stops when all of its few frames are held
    }
  },
  pushKeypoints: (points, timeS) => engine.pushKeypoints(points, timeS),
  async teach(label, options) {
    return { gesture: await engine.teach(label, options), knowledge: knowledge() };
  },
  forget(label) {
    engine.teacher.forget(label);
    return knowledge();
  },
  save: () => engine.teacher.save(),
  startClip() {
    engine.startClip();
  },
  endClip: (lastS) => engine.endClip(lastS),
  release: () => engine.release(),
  reset() {
    engine.reset();
  },
  async benchmark(places, options) {
    // The first brackets name the system, as in "Mozilla/5.0 (Linux; Android 10; K) ...".
    const machine = { board: navigator.userAgent, os: /\((.*?)\)/.exec(navigator.userAgent)?.[1] ?? "unknown" };
    return runBenchmark(await openBundle(places), readerOf(places.shipped), machine, options);
  },
};

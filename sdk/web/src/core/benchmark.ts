import { GestletError } from "../errors.js";
import type { BenchmarkOptions, BenchmarkReport, StageTimes, Sustained } from "../types.js";
import type { Bundle, ReadFile } from "./bundle.js";
import { passesChecks } from "./checks.js";
import { Engine } from "./engine.js";
import { Footage, FPS } from "./footage.js";
import type { Stopwatch } from "./pipeline.js";

const FRAME_MS = 1000 / FPS;
/** Fewer give too few steps for a median. */
const MIN_FRAMES = 2 * FPS;
/** For the just-in-time compilers. */
const WARM_UP_FRAMES = 900;
const MAX_SECONDS = 3600;

/**
 * Times an engine, and gives the JSON of `gestlet benchmark --json`.
 *
 * A browser tells no CPU time, memory or temperature. The time that the one thread is busy stands for its CPU time.
 */
export async function runBenchmark(
  bundle: Bundle,
  shipped: ReadFile,
  machine: { board: string; os: string },
  { seconds = 10, sustainS = 0 }: BenchmarkOptions,
): Promise<BenchmarkReport> {
  if (!(seconds > 0 && seconds <= MAX_SECONDS && sustainS >= 0 && sustainS <= MAX_SECONDS)) {
    throw new GestletError(`seconds and sustainS run from 0 to ${MAX_SECONDS}, got ${seconds} and ${sustainS}.`);
  }
  const { timing, model, labels } = bundle.manifest;
  if (labels.length === 1) throw new GestletError(`${bundle.name} has no trained model to time. Choose another.`);
  const footage = new Footage(bundle);
  const framesPerStep = Math.floor(timing.frames * timing.interval_s * FPS) + 1;
  const frameCount = Math.max(Math.floor(seconds * FPS), MIN_FRAMES, 2 * framesPerStep);

  const beganMs = performance.now();
  const player = new Player(await Engine.load(bundle, shipped), footage);
  await player.play(framesPerStep);
  const startupS = (performance.now() - beganMs) / 1000;
  await player.play(WARM_UP_FRAMES);

  // Once as it is, and once with a stopwatch on each stage, which has a cost of its own.
  const pushTimesMs = await player.play(frameCount);
  const cpuShare = sum(pushTimesMs) / (frameCount * FRAME_MS);
  const stages = await player.timeStages(frameCount);

  const onnx = {
    startup_s: startupS,
    stages: { ...stages, push: percentiles(pushTimesMs) },
    cpu_share: cpuShare,
    cpu_ms_per_s: cpuShare * 1000,
    memory_mb: null,
    checks_passed: await passesChecks(bundle),
    precision: bundle.onnx.precision,
    size_bytes: (await bundle.read(bundle.onnx.path)).length,
  };
  const sustained = sustainS > 0 ? await player.sustain(sustainS) : null;
  return { ...machine, device: "web", model, input: footage.name, formats: { onnx }, skipped: {}, sustained };
}

/** Pushes footage as one unbroken stream. */
class Player {
  private index = 0;

  constructor(
    private readonly engine: Engine,
    private readonly footage: Footage,
  ) {}

  /** Gives the milliseconds of each push. They adjoin, so that a browser's coarse timer loses nothing in their sum. */
  async play(frameCount: number): Promise<number[]> {
    const stampsMs = [performance.now()];
    for (let count = 0; count < frameCount; count++) {
      await this.footage.push(this.engine, this.index++);
      stampsMs.push(performance.now());
    }
    return stampsMs.slice(1).map((stampMs, at) => stampMs - stampsMs[at]);
  }

  async timeStages(frameCount: number): Promise<Record<string, StageTimes>> {
    const timesMs: Record<string, number[]> = {};
    let beganMs = 0;
    const stopwatch: Stopwatch = {
      start: () => (beganMs = performance.now()),
      stop: (stage) => (timesMs[stage] ??= []).push(performance.now() - beganMs),
    };
    this.engine.pipeline.stopwatch = stopwatch;
    await this.play(frameCount);
    this.engine.pipeline.stopwatch = null;
    return Object.fromEntries(Object.entries(timesMs).map(([stage, times]) => [stage, percentiles(times)]));
  }

  /** Pushes at a camera's pace, with cold caches between frames. */
  async sustain(seconds: number): Promise<Sustained> {
    const beganMs = performance.now();
    let busyMs = 0;
    let lateFrames = 0;
    for (let count = 0; count < seconds * FPS; count++) {
      const waitMs = beganMs + count * FRAME_MS - performance.now();
      if (waitMs > 0) await new Promise((resolve) => setTimeout(resolve, waitMs));
      if (waitMs < -FRAME_MS) lateFrames++;
      busyMs += sum(await this.play(1));
    }
    const unknown = { temperature_start_c: null, temperature_max_c: null, throttling: null };
    return { seconds, cpu_share: busyMs / 1000 / seconds, late_frames: lateFrames, ...unknown };
  }
}

function sum(values: number[]): number {
  return values.reduce((all, value) => all + value, 0);
}

/** No sample is dropped, however slow. */
function percentiles(timesMs: number[]): StageTimes {
  const sorted = Float64Array.from(timesMs).sort();
  const percentile = (percent: number) => sorted[Math.floor((sorted.length * percent) / 100)];
  return { median_ms: percentile(50), p95_ms: percentile(95), p99_ms: percentile(99), calls: sorted.length };
}

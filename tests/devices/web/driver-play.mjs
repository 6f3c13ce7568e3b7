// Plays the frames or skeletons in a file, as tests/devices/playing.py describes. Each export is a command.
import { readFileSync, writeFileSync } from "node:fs";

import { Engine } from "../../../sdk/web/build/core/engine.js";
import { BadExampleError } from "../../../sdk/web/build/errors.js";
import { openBundle, shipped } from "./driver-files.mjs";

/** Gives the job's engine, and a function that pushes one of its items. */
async function prepare(job) {
  const { mirrored, region, hands, width, height, row_stride: rowStride, rotation, times_s: timesS } = job;
  const taught = job.taught && readFileSync(job.taught, "utf8");
  const engine = await Engine.load(await openBundle(job.bundle), shipped, { mirrored, region, hands, taught });
  const all = readFileSync(job.data);
  const itemBytes = all.length / timesS.length;
  // As on Android, a frame without a format is full-range luma, and NV12 if more follows.
  const format = job.format ?? (itemBytes > height * rowStride ? "nv12" : "gray");
  function push(index) {
    const data = all.subarray(index * itemBytes, (index + 1) * itemBytes);
    if (!width) return engine.pushKeypoints(new Float32Array(new Uint8Array(data).buffer), timesS[index]);
    return engine.push({ data, width, height, format, rowStride, rotation, fullRange: !job.format }, timesS[index]);
  }
  return { engine, push };
}

async function take(engine, { label, seconds }) {
  if (seconds === undefined) {
    engine.teacher.forget(label);
    return "forgotten";
  }
  try {
    return (await engine.teach(label, { seconds })).held ? "held" : "moving";
  } catch (error) {
    if (!(error instanceof BadExampleError)) throw error;
    return [error.reason, error.like].filter(Boolean).join(" ");
  }
}

export async function play(job) {
  const { engine, push } = await prepare(job);
  const answer = { events: [], releases: [], held: [], scores: [], hands: [], lessons: [] };
  const listed = ({ label, timeS, startS, endS }) => [label, timeS, startS, endS];
  for (const index of job.times_s.keys()) {
    const result = await push(index);
    if (result.event) answer.events.push(listed(result.event));
    if (result.released) answer.releases.push(listed(result.released));
    answer.held.push(result.held?.label ?? "");
    answer.scores.push(["none", ...engine.teacher.labels].map((label) => result.scores[label]));
    answer.hands.push(result.hands.map(({ side, pointer, pinch }) => [side, ...pointer, pinch]));
    answer.points = [...(result.points ?? [])];
    for (const lesson of job.lessons ?? []) {
      if (lesson.after === index) answer.lessons.push(await take(engine, lesson));
    }
  }
  if (job.save) writeFileSync(job.save, engine.teacher.save());
  return { ...answer, labels: engine.teacher.labels };
}

export async function classify(job) {
  const { engine, push } = await prepare(job);
  engine.startClip();
  for (const index of job.times_s.keys()) await push(index);
  return [(await engine.endClip()).label];
}

/** CPU milliseconds of the whole process per second of video, in the last of several plays. */
export async function cost(job) {
  const { engine, push } = await prepare(job);
  let used;
  for (let count = 0; count < job.plays; count++) {
    engine.reset();
    const began = process.cpuUsage();
    for (const index of job.times_s.keys()) await push(index);
    used = process.cpuUsage(began);
  }
  return { ms_per_s: (used.user + used.system) / 1000 / (job.times_s.at(-1) - job.times_s[0]) };
}

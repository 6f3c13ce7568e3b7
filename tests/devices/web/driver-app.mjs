// The one script of a fresh Vite app. It uses the package as a user would, and posts what it saw to /report.
import { BadExampleError, benchmark, GestletError, Recognizer } from "gestlet";

const bytesOf = async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer());
const job = await (await fetch("/job.json")).json();
const { width, height } = job;
const clip = await bytesOf("/data");
const frameBytes = clip.length / job.times_s.length;

function* videoFrames(count = job.times_s.length) {
  for (const [index, timeS] of job.times_s.slice(0, count).entries()) {
    const layout = { format: "I420", codedWidth: width, codedHeight: height, timestamp: 0 };
    const source = new VideoFrame(clip.subarray(index * frameBytes, (index + 1) * frameBytes), layout);
    yield { source, timeS };
    source.close();
  }
}

async function using(bundle, options, work) {
  const recognizer = await Recognizer.load(bundle, options);
  try {
    return await work(recognizer);
  } finally {
    recognizer.close();
  }
}

async function failure(promise) {
  const error = await promise.then(
    () => null,
    (thrown) => thrown,
  );
  return error instanceof BadExampleError ? error.reason : error instanceof GestletError && error.message;
}

async function swipes(recognizer) {
  const events = [];
  for (const { source, timeS } of videoFrames()) {
    const { event } = await recognizer.push(source, timeS);
    if (event) events.push([event.label, event.timeS, event.startS, event.endS]);
  }
  const { label } = await recognizer.classify(videoFrames(job.first_gesture_frames));
  const [{ source: closed }] = [...videoFrames(1)];
  const errors = {
    closedFrame: await failure(recognizer.push(closed, 0)),
    emptyVideo: await failure(recognizer.push(document.createElement("video"), 0)),
    shortPixels: await failure(recognizer.push({ data: new Uint8Array(9), width, height }, 0)),
    noTime: await failure(recognizer.push(new ImageData(width, height))),
    noHands: await failure(recognizer.teach("wave")),
  };
  recognizer.close();
  return { events, label, errors: { ...errors, closed: await failure(recognizer.save()) } };
}

/** One picture of a hand, as each kind of source. */
async function handSources() {
  const bitmap = await createImageBitmap(await (await fetch("/hand.png")).blob());
  const canvas = Object.assign(document.createElement("canvas"), { width: bitmap.width, height: bitmap.height });
  const context = canvas.getContext("2d");
  const video = Object.assign(document.createElement("video"), { muted: true, srcObject: canvas.captureStream() });
  context.drawImage(bitmap, 0, 0);
  await video.play();
  const image = context.getImageData(0, 0, bitmap.width, bitmap.height);

  const side = new OffscreenCanvas(bitmap.height, bitmap.width).getContext("2d");
  side.setTransform(0, -1, 1, 0, 0, bitmap.width);
  side.drawImage(bitmap, 0, 0);
  const turned = new VideoFrame(side.canvas, { timestamp: 0, rotation: 90 });
  const doubled = { displayWidth: 2 * image.width, displayHeight: 2 * image.height };
  const scaled = new VideoFrame(bitmap, { timestamp: 0, ...doubled });
  return { video, image, turned, scaled };
}

async function teaching(recognizer) {
  const sources = await handSources();
  const pointers = {};
  for (const [name, source] of Object.entries(sources)) {
    await recognizer.reset();
    pointers[name] = (await recognizer.push(source, 0)).hands[0]?.pointer;
  }
  const show = async (source) => {
    const results = [];
    await recognizer.reset();
    for (let index = 0; index < 45; index++) results.push(await recognizer.push(source, index / 30));
    return results.flatMap(({ event }) => event?.label ?? []);
  };
  await show(new ImageData(64, 48));
  const refusal = await failure(recognizer.teach("nothing"));
  await show(sources.image);
  const gesture = await recognizer.teach("open", { seconds: 1.5 });
  const fired = await show(sources.image);
  const released = (await recognizer.release())?.label;
  const saved = await recognizer.save();
  await recognizer.forget("open");
  return { pointers, refusal, gesture, fired, released, saved, labels: recognizer.labels };
}

async function otherBundles() {
  const pick = async (name) => new File([await bytesOf(`/mine.gestlet/${name}`)], name);
  const [manifest, model] = [await pick("manifest.json"), await pick("model.onnx")];
  return {
    picked: await using([model, manifest], {}, (recognizer) => recognizer.labels),
    damaged: await failure(Recognizer.load([manifest, new File(["x"], "model.onnx")])),
    missing: await failure(Recognizer.load("/no.gestlet")),
    benchmark: await benchmark("/mine.gestlet", { seconds: 2 }),
  };
}

async function visit() {
  const report = { swipes: await using("starter", {}, swipes) };
  if (import.meta.env.DEV) return report;
  return { ...report, teaching: await using("blank-hands", {}, teaching), bundles: await otherBundles() };
}

const report = await visit().catch((error) => ({ error: error.stack }));
await fetch("/report", { method: "POST", body: JSON.stringify(report) });

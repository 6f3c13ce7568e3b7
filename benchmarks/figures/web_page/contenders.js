/** Runs in the browser: gives the same frames to Gestlet or to MediaPipe, as fast as it takes them. */

import { Recognizer } from "gestlet";

const RATE = 30;

/** Each opener gives a function that takes a frame and its time, and answers with what it found. */
const openers = {
  async gestlet({ bundle, hands }) {
    const recognizer = await Recognizer.load(bundle, { hands });
    return async (frame, timeS) => {
      const result = await recognizer.push(frame, timeS);
      return { hands: result.hands.length, event: result.event?.label };
    };
  },

  async mediapipe({ hands }) {
    const folder = `${location.origin}/mediapipe`;
    const { FilesetResolver, HandLandmarker } = await import(/* @vite-ignore */ `${folder}/vision_bundle.mjs`);
    const landmarker = await HandLandmarker.createFromOptions(await FilesetResolver.forVisionTasks(`${folder}/wasm`), {
      baseOptions: { modelAssetPath: "/hands.task", delegate: "CPU" },
      runningMode: "VIDEO",
      numHands: hands,
    });
    return (frame, timeS) => ({ hands: landmarker.detectForVideo(frame, timeS * 1000).landmarks.length });
  },
};

/** The frames are made beforehand and are I420, as a camera's are, so that no decoding is timed. */
async function readFrames() {
  const bytes = new Uint8Array(await (await fetch("/camera.y4m")).arrayBuffer());
  const headerSize = bytes.indexOf("\n".charCodeAt(0)) + 1;
  const header = new TextDecoder().decode(bytes.subarray(0, headerSize));
  const [codedWidth, codedHeight] = /W(\d+) H(\d+)/.exec(header).slice(1).map(Number);
  const size = 1.5 * codedWidth * codedHeight;
  const marker = "FRAME\n".length;
  const frames = [];
  for (let start = headerSize + marker; start < bytes.length; start += size + marker) {
    const planes = bytes.subarray(start, start + size);
    frames.push(new VideoFrame(planes, { format: "I420", codedWidth, codedHeight, timestamp: 0 }));
  }
  return frames;
}

window.prepare = async (contender) => {
  const frames = await readFrames();
  const push = await openers[contender.library](contender);
  let pushed = 0;
  window.play = async () => {
    const found = [];
    for (const frame of frames) found.push(await push(frame, pushed++ / RATE));
    return {
      video_s: frames.length / RATE,
      share_with_hand: found.filter(({ hands }) => hands).length / frames.length,
      events: found.flatMap(({ event }) => event ?? []),
    };
  };
};

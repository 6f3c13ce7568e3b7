/** The section that records clips for `gestlet train`. */

import { cameraStream } from "./camera";
import { ClipFolder, FOLDER } from "./clip-folder";
import { take } from "./countdown";
import { counted, download, find, rowWithButton } from "./page";
import { Status } from "./status";

/** Training reads both. Older versions of Safari record only the second. */
const FORMATS = ["video/webm;codecs=vp8", "video/mp4"];

const personInput = find("record-person", HTMLInputElement);
const labelInput = find("record-label", HTMLInputElement);
const secondsInput = find("record-seconds", HTMLInputElement);
const recordButton = find("record", HTMLButtonElement);
const downloadButton = find("download-clips", HTMLButtonElement);
const list = find("clips", HTMLElement);
const status = new Status("record-status");

const folder = new ClipFolder();
let hasUnsavedClips = false;

export function setUpRecording(): void {
  find("record-form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    status.run(record);
  });
  downloadButton.addEventListener("click", () => {
    download(`${FOLDER}.zip`, folder.zip(), "application/zip");
    hasUnsavedClips = false;
  });
  // Clips are kept in memory only, so have the browser ask before they are lost.
  window.addEventListener("beforeunload", (event) => {
    if (hasUnsavedClips && folder.clips.size > 0) event.preventDefault();
  });
  show();
}

async function record(): Promise<void> {
  const label = folder.labelFor(labelInput.value);
  const person = folder.personFor(personInput.value);
  recordButton.focus(); // a phone's keyboard would cover the picture
  await folder.add(label, person, await film(secondsInput.valueAsNumber));
  hasUnsavedClips = true;
  show();
  status.say(`Recorded a clip of ${label}.`);
}

async function film(seconds: number): Promise<Blob> {
  const mimeType = FORMATS.find((format) => "MediaRecorder" in window && MediaRecorder.isTypeSupported(format));
  if (!mimeType) throw new Error("This browser cannot record video.");
  const recorder = new MediaRecorder(cameraStream(), { mimeType });
  const parts: Blob[] = [];
  recorder.addEventListener("dataavailable", (event) => parts.push(event.data));
  const stopped = new Promise((resolve) => {
    recorder.addEventListener("stop", resolve);
  });
  try {
    await take(seconds, () => {
      recorder.start();
    });
  } finally {
    recorder.stop();
  }
  await stopped;
  const video = new Blob(parts, { type: mimeType });
  if (video.size === 0) throw new Error("The camera gave no picture. Try again.");
  return video;
}

function show(): void {
  const rows = [...folder.clips].map(([label, clips]) =>
    rowWithButton(`${label}: ${counted(clips.length, "clip")}`, "Remove last", label, () => {
      folder.removeLast(label);
      show();
      status.say(`Removed the last clip of ${label}.`);
      recordButton.focus(); // the button that had the focus is gone
    }),
  );
  list.replaceChildren(...rows);
  downloadButton.disabled = rows.length === 0;
}

/** Opens the front camera, and explains why if it cannot. */

import { find, messageOf } from "./page";

export const video = find("video", HTMLVideoElement);
const notice = find("camera-notice", HTMLElement);
const message = find("camera-message", HTMLElement);
const retry = find("camera-retry", HTMLButtonElement);

const MISSING = "No camera was found. Connect one, or open this page on a phone.";
const EXPLANATIONS = new Map([
  ["NotAllowedError", "The camera was refused. Allow it in this site's settings, beside the address bar."],
  ["NotFoundError", MISSING],
  ["OverconstrainedError", MISSING],
  ["NotReadableError", "The camera could not be started. Close any other app that is using it."],
]);

export function setUpCamera(): void {
  retry.addEventListener("click", () => void open());
  void open();
}

/** The running camera. Throws if there is none. */
export function cameraStream(): MediaStream {
  if (video.srcObject instanceof MediaStream && video.srcObject.active) return video.srcObject;
  throw new Error("This needs the camera, which is not running.");
}

async function open(): Promise<void> {
  if (!window.isSecureContext) {
    message.textContent = "Browsers give the camera only to HTTPS pages and to localhost. Serve this page over HTTPS.";
    return;
  }
  try {
    // The models read small pictures, so more pixels would only cost time.
    const wanted = { facingMode: "user", width: 640, height: 480, frameRate: 30 };
    const stream = await navigator.mediaDevices.getUserMedia({ video: wanted });
    stream.getVideoTracks()[0]?.addEventListener("ended", () => {
      explain("The camera has stopped. It may be unplugged, or another app may have taken it.");
    });
    video.srcObject = stream;
    await video.play();
    notice.hidden = true;
  } catch (error) {
    const explanation = error instanceof Error ? EXPLANATIONS.get(error.name) : undefined;
    explain(explanation ?? `The camera could not be opened: ${messageOf(error)}`);
  }
}

function explain(text: string): void {
  if (video.srcObject instanceof MediaStream) {
    for (const track of video.srcObject.getTracks()) track.stop();
  }
  video.srcObject = null;
  message.textContent = text;
  notice.hidden = retry.hidden = false;
}

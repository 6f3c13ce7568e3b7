/** The banner over the picture that counts down to a take, for teaching and for recording. */

import { cameraStream } from "./camera";
import { find } from "./page";

const COUNTDOWN_S = 3;

const banner = find("countdown", HTMLElement);
const text = find("countdown-text", HTMLElement);
const cancel = find("cancel", HTMLButtonElement);

/** Count down, call `onStart`, and wait for the take to end. Throws if it is cancelled or the camera is lost. */
export async function take(seconds: number, onStart?: () => void): Promise<void> {
  cameraStream();
  const startedFrom = document.activeElement;
  banner.hidden = false;
  try {
    for (let left = COUNTDOWN_S; left > 0; left--) {
      text.textContent = `Get ready: ${left}`;
      await wait(1);
    }
    text.textContent = "Show it now";
    banner.classList.add("taking");
    onStart?.();
    await wait(seconds);
    cameraStream();
  } finally {
    if (document.activeElement === cancel && startedFrom instanceof HTMLElement) startedFrom.focus();
    banner.hidden = true;
    banner.classList.remove("taking");
  }
}

async function wait(seconds: number): Promise<void> {
  const listening = new AbortController();
  const { signal } = listening;
  await new Promise((resolve, reject) => {
    const stop = () => {
      reject(new Error("Cancelled."));
    };
    const stopOnEscape = (event: KeyboardEvent) => {
      if (event.key === "Escape") stop();
    };
    setTimeout(resolve, seconds * 1000);
    cancel.addEventListener("click", stop, { signal });
    document.addEventListener("keydown", stopOnEscape, { signal });
    // A hidden page gets no frames, so the take would have a hole in it.
    document.addEventListener("visibilitychange", stop, { signal });
  }).finally(() => {
    listening.abort();
  });
}

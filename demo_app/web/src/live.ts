/** Feeds the camera's frames to the chosen model. */

import type { Recognizer } from "gestlet";
import type { Bundle } from "./bundles";
import { video } from "./camera";
import { messageOf } from "./page";
import { showLabels, showResult } from "./readout";
import type { Status } from "./status";

export interface Model {
  bundle: Bundle;
  recognizer: Recognizer;
}

/** Sends a "change" event when the model or its gestures change. */
export class Live extends EventTarget {
  model: Model | null = null;
  private isPaused = false;

  constructor(private readonly status: Status) {
    super();
    void this.feed();
  }

  /** Throws if no model is loaded. */
  loadedModel(): Model {
    if (!this.model) throw new Error("No model is loaded. Choose one under Recognise.");
    return this.model;
  }

  use(model: Model | null): void {
    const previous = this.model;
    this.model = model;
    previous?.recognizer.close();
    this.showGestures();
  }

  showGestures(): void {
    showLabels(this.model?.recognizer.labels ?? []);
    this.dispatchEvent(new Event("change"));
  }

  async whilePaused<T>(job: () => Promise<T>): Promise<T> {
    this.isPaused = true;
    try {
      // This also waits for a frame that is under way, whose hand would otherwise stay on the picture.
      await this.model?.recognizer.reset();
      showLabels(this.model?.recognizer.labels ?? []);
      return await job();
    } finally {
      this.isPaused = false;
    }
  }

  /** Frames that arrive while one is being worked on are dropped, so a slow device does not fall behind. */
  private async feed(): Promise<never> {
    for (;;) {
      const timeS = (await new Promise<number>((resolve) => video.requestVideoFrameCallback(resolve))) / 1000;
      const model = this.model;
      if (!model || this.isPaused) continue;
      try {
        const result = await model.recognizer.push(video, timeS);
        if (model === this.model) showResult(result, timeS);
      } catch (error) {
        // A model that was replaced in the meantime has been closed, which is no fault.
        if (model === this.model) this.status.complain(messageOf(error));
      }
    }
  }
}

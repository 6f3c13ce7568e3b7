/** The section that times the chosen model. */

import { benchmark } from "gestlet";
import type { Live } from "./live";
import { download, find } from "./page";
import { Status } from "./status";

const VIDEO_S = 10;

const downloadButton = find("download-benchmark", HTMLButtonElement);
const details = find("benchmark-result", HTMLElement);
const json = find("benchmark-json", HTMLElement);
const status = new Status("benchmark-status");

export function setUpBenchmarking(live: Live): void {
  find("benchmark", HTMLButtonElement).addEventListener("click", () => status.run(() => measure(live)));
  downloadButton.disabled = true;
  downloadButton.addEventListener("click", () => {
    download("web.json", json.textContent, "application/json");
  });
}

async function measure(live: Live): Promise<void> {
  const { bundle } = live.loadedModel();
  status.say(`Timing ${bundle.name}…`);
  const result = await live.whilePaused(() => benchmark(bundle.source, { seconds: VIDEO_S }));
  json.textContent = JSON.stringify(result, null, 2);
  details.hidden = downloadButton.disabled = false;
  status.say(`Timed ${bundle.name}.`);
}

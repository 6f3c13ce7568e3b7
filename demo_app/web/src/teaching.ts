/** The section that teaches gestures to the chosen model. */

import { BadExampleError, type Recognizer, type TaughtGesture } from "gestlet";
import { take } from "./countdown";
import type { Live } from "./live";
import { counted, download, find, rowWithButton } from "./page";
import { Status } from "./status";
import { storeTaught } from "./taught-store";

const TAKE_S = 2.5;
const MOST_SHOWINGS = 3;

const labelInput = find("teach-label", HTMLInputElement);
const teachButton = find("teach", HTMLButtonElement);
const downloadButton = find("download-taught", HTMLButtonElement);
const list = find("taught", HTMLElement);
const usage = find("taught-usage", HTMLElement);
const status = new Status("teach-status");

export function setUpTeaching(live: Live): void {
  live.addEventListener("change", () => {
    show(live);
  });
  labelInput.addEventListener("input", () => {
    nameButton(live);
  });
  find("teach-form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    status.run(() => teach(live));
  });
  downloadButton.addEventListener("click", () => {
    status.run(async () => {
      download("taught.json", await live.loadedModel().recognizer.save(), "application/json");
    });
  });
  show(live);
}

async function teach(live: Live): Promise<void> {
  const { bundle, recognizer } = live.loadedModel();
  const label = typedLabel();
  if (!recognizer.canTeach) throw new Error(`${bundle.name} can be taught only with "Show hand points" on.`);
  if (!label || label.toLowerCase() === "none") throw new Error('A gesture needs a name, other than "none".');
  if (showings(recognizer, label) >= MOST_SHOWINGS) {
    throw new Error(`${label} has been shown ${MOST_SHOWINGS} times. Remove it to start again.`);
  }
  labelInput.blur(); // a phone's keyboard would cover the picture
  teachButton.focus();
  await take(TAKE_S);
  try {
    const gesture = await recognizer.teach(label, { seconds: TAKE_S });
    await keep(live, `Learnt ${gesture.label}, ${kindOf(gesture)}. Try it now.`);
  } catch (error) {
    if (error instanceof BadExampleError) status.complain(whyRefused(error));
    else throw error;
  }
}

async function remove(live: Live, label: string): Promise<void> {
  await live.loadedModel().recognizer.forget(label);
  await keep(live, `Removed ${label}.`);
  teachButton.focus(); // the button that had the focus is gone
}

async function keep(live: Live, news: string): Promise<void> {
  const { bundle, recognizer } = live.loadedModel();
  const isStored = storeTaught(bundle, await recognizer.save());
  live.showGestures();
  if (isStored) status.say(news);
  else status.complain(`${news} This browser cannot store the change, so download the file before you leave.`);
}

function show(live: Live): void {
  const gestures = live.model?.recognizer.taught ?? [];
  const rows = gestures.map((gesture) => {
    const text = `${gesture.label}: ${kindOf(gesture)}, shown ${counted(gesture.examples, "time")}`;
    return rowWithButton(text, "Remove", gesture.label, () => status.run(() => remove(live, gesture.label)));
  });
  list.replaceChildren(...rows);
  downloadButton.disabled = gestures.length === 0;
  const name = JSON.stringify(live.model?.bundle.name ?? "starter-hands");
  usage.textContent = `gestlet.Recognizer.load(${name}, taught="taught.json")`;
  status.say("");
  nameButton(live);
}

function nameButton(live: Live): void {
  const shown = live.model ? showings(live.model.recognizer, typedLabel()) : 0;
  const isUnderWay = shown > 0 && shown < MOST_SHOWINGS;
  teachButton.textContent = isUnderWay ? `Show it again (${shown + 1} of ${MOST_SHOWINGS})` : "Show it";
}

/** Spelt as the recognizer keeps it. */
function typedLabel(): string {
  return labelInput.value.normalize("NFC").trim().replace(/\s+/g, " ");
}

function showings(recognizer: Recognizer, label: string): number {
  return recognizer.taught.find((gesture) => gesture.label === label)?.examples ?? 0;
}

function kindOf(gesture: TaughtGesture): string {
  return gesture.held ? "a held pose" : "a movement";
}

function whyRefused(error: BadExampleError): string {
  switch (error.reason) {
    case "unseen":
      return "No hand was in view. Keep your whole hand in the picture, and try again.";
    case "too-like":
      return `That is too like ${error.like ?? "a known gesture"}. Try another gesture.`;
    case "ordinary":
      return "That is too like ordinary movement. Try another gesture.";
  }
}

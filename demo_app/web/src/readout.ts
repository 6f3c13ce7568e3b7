/** Shows a recognizer's results: the scores, the latest events, and the pose that is being held. */

import type { Result } from "gestlet";
import { drawHands } from "./hand-points";
import { create, find } from "./page";

const EVENTS_SHOWN = 5;
const HEADLINE_S = 1.5;

const headline = find("headline", HTMLElement);
const scoreList = find("scores", HTMLElement);
const eventList = find("events", HTMLElement);

const scoreRows = new Map<string, { figure: HTMLElement; bar: HTMLProgressElement }>();
let lastEvent: Result["event"] = null;

/** Start afresh, with a row for each of these gestures. */
export function showLabels(labels: readonly string[]): void {
  scoreRows.clear();
  scoreList.replaceChildren();
  for (const label of labels) {
    const row = { figure: create("span", "0%"), bar: create("progress") };
    row.bar.value = 0;
    row.bar.setAttribute("aria-hidden", "true"); // the figure says the same
    scoreRows.set(label, row);
    scoreList.append(create("li", create("span", label), row.figure, row.bar));
  }
  eventList.replaceChildren();
  headline.textContent = "";
  lastEvent = null;
  drawHands([]);
}

export function showResult({ event, held, released, scores, hands }: Result, timeS: number): void {
  drawHands(hands);
  for (const [label, { figure, bar }] of scoreRows) {
    const score = scores[label] ?? 0;
    if (setText(figure, percent(score))) bar.value = score;
  }
  if (released) log(`${released.label} released after ${(released.endS - released.startS).toFixed(1)} s`);
  if (event) {
    log(`${event.label} (${percent(event.score)})`);
    lastEvent = event;
  }
  if (held) setText(headline, `Holding ${held.label}: ${(timeS - held.startS).toFixed(1)} s`);
  else setText(headline, lastEvent && timeS - lastEvent.timeS < HEADLINE_S ? lastEvent.label : "");
}

function log(text: string): void {
  eventList.prepend(create("li", text));
  eventList.children[EVENTS_SHOWN]?.remove();
}

/** Returns whether the text changed. Most frames change nothing, and then the browser need not lay out again. */
function setText(element: HTMLElement, text: string): boolean {
  if (element.textContent === text) return false;
  element.textContent = text;
  return true;
}

function percent(score: number): string {
  return `${Math.round(100 * score)}%`;
}

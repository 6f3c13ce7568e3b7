/** Draws the tracked hands over the picture. */

import type { Hand } from "gestlet";
import { video } from "./camera";
import { find } from "./page";

/** The joint that each of the 21 hangs from. The wrist is joint 0. */
const PARENTS = [0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19];

const canvas = find("points", HTMLCanvasElement);
const pen = canvas.getContext("2d");

export function drawHands(hands: readonly Hand[]): void {
  if (!pen) return;
  if (canvas.width !== video.videoWidth || canvas.height !== video.videoHeight) {
    canvas.width = video.videoWidth;
    canvas.height = video.videoHeight;
  }
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.lineWidth = Math.max(canvas.width, canvas.height) / 200;
  pen.strokeStyle = "#35e08b";
  pen.fillStyle = "#fff";
  for (const hand of hands) {
    pen.beginPath();
    PARENTS.forEach((parent, joint) => {
      pen.moveTo(...place(hand, parent));
      pen.lineTo(...place(hand, joint));
    });
    pen.stroke();
    for (const joint of PARENTS.keys()) {
      pen.beginPath();
      pen.arc(...place(hand, joint), pen.lineWidth * 1.2, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

function place(hand: Hand, joint: number): [x: number, y: number] {
  return [hand.points[3 * joint] ?? NaN, hand.points[3 * joint + 1] ?? NaN];
}

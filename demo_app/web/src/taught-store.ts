/** Keeps each bundle's taught gestures in the browser, across reloads. */

import type { Bundle } from "./bundles";

function keyOf(bundle: Bundle): string {
  return `gestlet/taught/${typeof bundle.source === "string" ? "built-in" : "folder"}/${bundle.name}`;
}

export function storedTaught(bundle: Bundle): string | undefined {
  try {
    return localStorage.getItem(keyOf(bundle)) ?? undefined;
  } catch {
    return undefined; // storage is switched off
  }
}

/** Returns false if storage is full or switched off. */
export function storeTaught(bundle: Bundle, taught: string): boolean {
  try {
    localStorage.setItem(keyOf(bundle), taught);
    return true;
  } catch {
    return false;
  }
}
